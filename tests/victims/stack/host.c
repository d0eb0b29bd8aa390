/* Loads plugins in the ways that the first argument names. */
#include <dlfcn.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 50 };

const char *whose(void)
{
	return "host";
}

static void *load(const char *name, int flags)
{
	void *plugin = dlopen(name, flags);

	if (!plugin) {
		puts(dlerror());
		exit(1);
	}
	return plugin;
}

static void *make(void *plugin)
{
	return ((void *(*)(void))dlsym(plugin, "plugin_make"))();
}

static void drop(void *plugin, void *block)
{
	((void (*)(void *))dlsym(plugin, "plugin_drop"))(block);
}

/* Uses each in turn, from one call site, and loses a block of the one that is named. */
static void replace(const char *leaky)
{
	static const char *const names[] = { "plugin.so", "second.so", "plugin.so", "second.so" };

	for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++) {
		void *plugin = load(names[i], RTLD_NOW);

		for (int round = 1; round <= ROUNDS; round++) {
			void *block = make(plugin);

			if (round < ROUNDS || strcmp(names[i], leaky) != 0)
				free(block);
		}
		dlclose(plugin);
	}
}

/* libc unloads a converter by itself once others have been used. */
static void convert(void)
{
	static const char *const sets[] = { "UTF-16", "UTF-7", "KOI8-R", "CP1252", "UTF-32" };

	for (size_t i = 0; i < ROUNDS; i++) {
		iconv_t converter = iconv_open(sets[i % (sizeof(sets) / sizeof(sets[0]))], "UTF-8");

		if (converter != (iconv_t)-1)
			iconv_close(converter);
	}
}

static void bind_deeply(int flags, int drops)
{
	void *plugin = load("plugin.so", flags | RTLD_DEEPBIND);
	void *block = malloc(8);

	free(make(plugin));
	while (drops--)
		drop(plugin, block);
	puts(((const char *(*)(void))dlsym(plugin, "plugin_ask"))());
}

static void call_through_handle(void)
{
	void *libc = load("libc.so.6", RTLD_NOW);

	free(((void *(*)(size_t))dlsym(libc, "malloc"))(8));
	((void (*)(void *))dlsym(libc, "free"))(strdup("text"));
}

static void wander(const char *directory)
{
	if (chdir(directory) != 0)
		exit(1);

	void *plugin = load("./plugin.so", RTLD_NOW);
	if (chdir("/") != 0)
		exit(1);
	make(plugin);
}

int main(int argc, char **argv)
{
	const char *argument = argc > 2 ? argv[2] : "";

	if (strcmp(argv[1], "replace") == 0) {
		convert();
		replace(argument);
	} else if (strcmp(argv[1], "deep") == 0) {
		bind_deeply(strcmp(argument, "lazy") == 0 ? RTLD_LAZY : RTLD_NOW,
			    strcmp(argument, "twice") == 0 ? 2 : 1);
	} else if (strcmp(argv[1], "handle") == 0) {
		call_through_handle();
	} else if (strcmp(argv[1], "relative") == 0) {
		wander(argument);
	} else if (strcmp(argv[1], "descriptor") == 0) {
		free(malloc(1));
		printf("%d\n", dup(STDIN_FILENO));
	}
	return 0;
}
