// NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-security.insecureAPI.strcpy)
/* Plays the scenes that its arguments name, for the HTML page to show. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *volatile sink, *kept;

static void long_copy(void)
{
	char *name = malloc(6);

	strcpy(name, "thirteen long");
	free(name);
}

/* Where stores are not checked, their damage is found when the block is freed. */
static void scattered_damage(void)
{
	char *block = malloc(17);

	block[17] = block[18] = 'a';
	block[23] = block[24] = 'b';
	free(block);
}

static void stale_read(void)
{
	char copy[8];
	char *block = calloc(1, 24);

	free(block);
	memcpy(copy, block + 8, sizeof(copy));
}

static void inner_free(void)
{
	char *block = malloc(24);

	free(block + 8);
	free(block);
}

static void send_unset(void)
{
	char *message = malloc(32);

	memset(message, ' ', 12);
	write(STDOUT_FILENO, message, 32);
	free(message);
}

static void lose_small(void)
{
	sink = malloc(314);
}

static void lose_large(void)
{
	sink = malloc(1000);
}

static void keep(void)
{
	kept = malloc(3 << 20);
}

static int compare(const void *left, const void *right)
{
	sink = malloc(5);
	return *(const int *)left - *(const int *)right;
}

static void lose_in_callback(void)
{
	qsort((int[]){ 2, 1 }, 2, sizeof(int), compare);
}

static void crash(void)
{
	*(volatile int *)sink = 1;
}

static void wipe_stack(void)
{
	char dead[16384];

	memset(dead, 0, sizeof(dead));
	sink = NULL;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "copy", long_copy },	 { "damage", scattered_damage },   { "stale", stale_read },
		{ "inner", inner_free }, { "small", lose_small },	   { "large", lose_large },
		{ "keep", keep },	 { "callback", lose_in_callback }, { "crash", crash },
		{ "abort", abort },	 { "unset", send_unset },
	};

	for (int i = 1; i < argc; i++)
		for (size_t s = 0; s < sizeof(scenes) / sizeof(*scenes); s++)
			if (strcmp(argv[i], scenes[s].name) == 0)
				scenes[s].play();
	wipe_stack();
	return 0;
}
// NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-security.insecureAPI.strcpy)
