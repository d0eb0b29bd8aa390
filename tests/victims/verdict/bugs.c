/* Independent bugs, on shared blocks where they can be. Usage: bugs LETTERS, which runs them in
 * order. */
#include <stdlib.h>
#include <string.h>

enum { SIZE = 32 };

struct holder {
	char *name;
};

static char *live, *freed;
static volatile char sink;

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the planted bugs */

static void bug_a(void)
{
	sink = live[SIZE];
}

static void bug_b(void)
{
	for (int i = 0; i < 2 * SIZE; i++)
		live[i] = 'b';
}

static void bug_c(void)
{
	sink = freed[0];
}

static void bug_d(void)
{
	freed[1] = 'd';
}

static void bug_e(void)
{
	struct holder *holder = calloc(1, sizeof(*holder));

	free(holder);
	free(holder->name);
}

/* Of memory that no check has seen it read from. */
static void bug_f(void)
{
	void *pointer;

	memset(&pointer, 0xDD, sizeof(pointer));
	free(pointer);
}

static void bug_g(void)
{
	free(freed);
}

static void bug_h(void)
{
	char copy[2 * SIZE];

	memcpy(copy, live, sizeof(copy));
}

int main(int argc, char **argv)
{
	static void (*const bugs[])(
		void) = { bug_a, bug_b, bug_c, bug_d, bug_e, bug_f, bug_g, bug_h };

	live = calloc(1, SIZE);
	freed = malloc(SIZE);
	free(freed);
	for (const char *letter = argc > 1 ? argv[1] : ""; *letter; letter++)
		bugs[*letter - 'a']();
	free(live);
	return 0;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
