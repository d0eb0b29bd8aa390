/* The sanitizers' interface, imported weakly. Each case is correct unless a second argument
 * follows. The hooks are not exported, as in a program that is linked without -rdynamic. */
#include "tests/victims/api/cases.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define IMPORT(type, name, parameters) \
	type name parameters __asm__("__" #name) __attribute__((weak))
#define HOOK(type, name)                     \
	type name(void) __asm__("__" #name); \
	type name(void)

IMPORT(void, lsan_ignore_object, (const void *));
IMPORT(void, lsan_disable, (void));
IMPORT(void, lsan_enable, (void));
IMPORT(void, lsan_do_leak_check, (void));
IMPORT(int, lsan_do_recoverable_leak_check, (void));
IMPORT(void, lsan_register_root_region, (const void *, size_t));
IMPORT(void, lsan_unregister_root_region, (const void *, size_t));
IMPORT(void, asan_poison_memory_region, (const void *, size_t));
IMPORT(void, asan_unpoison_memory_region, (const void *, size_t));
IMPORT(int, asan_address_is_poisoned, (const void *));
IMPORT(char *, asan_region_is_poisoned, (void *, size_t));
IMPORT(void, sanitizer_annotate_contiguous_container, (void *, void *, void *, void *));

static int bug, turned_off;
static const char *suppressions, *options;
static volatile uintptr_t hidden;
static volatile char sink;

HOOK(int, lsan_is_turned_off)
{
	return turned_off;
}

HOOK(const char *, lsan_default_suppressions)
{
	return suppressions;
}

HOOK(const char *, lsan_default_options)
{
	return options;
}

static NOINLINE void make_cache(void)
{
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the planted bug */
	hidden = ~(uintptr_t)malloc(100); /* @cache */
}

static NOINLINE void scrub(void)
{
	volatile char bytes[4096];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = 0;
}

static void ignore(void)
{
	make_cache();
	if (!bug)
		lsan_ignore_object((char *)~hidden + 8);
}

static void disable(void)
{
	lsan_disable();
	lsan_disable();
	lsan_enable();
	make_cache();
	lsan_enable();
	if (bug)
		make_cache();
}

static void root(void)
{
	make_cache();
	lsan_register_root_region((void *)~hidden, 100);
	if (bug)
		lsan_unregister_root_region((void *)~hidden, 100);
}

static void recoverable(void)
{
	make_cache();
	scrub();
	show(lsan_do_recoverable_leak_check());
	if (!bug)
		free((void *)~hidden);
	show(lsan_do_recoverable_leak_check());
}

static void last_check(void)
{
	if (bug)
		make_cache();
	scrub();
	lsan_do_leak_check();
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the planted bug */
	hidden = ~(uintptr_t)malloc(7);
}

static void turn_off(void)
{
	turned_off = !bug;
	make_cache();
}

static void suppress(void)
{
	suppressions = bug ? "leak:make?cache\n" : "# ours\nleak:^make_c\n";
	make_cache();
	scrub();
	show(lsan_do_recoverable_leak_check());
}

/* The parent has the same leak, and no excuse for it. */
static void suppress_child(void)
{
	pid_t child = fork();

	if (child == 0 || !bug)
		suppressions = "leak:make_cache";
	make_cache();
	if (child)
		waitpid(child, NULL, 0);
}

static void default_options(void)
{
	options = bug ? "verbosity=0" : "verbosity=0:suppressions=known";
	make_cache();
}

static void poison(void)
{
	char *block = calloc(256, 1);

	asan_poison_memory_region(block + 64, 64);
	show(asan_address_is_poisoned(block + 63) + 2 * asan_address_is_poisoned(block + 64));
	show(asan_region_is_poisoned(block, 256) - block);
	asan_unpoison_memory_region(block + 64, 13);
	sink = block[76 + bug]; /* @poison */
	free(block);
}

static void poison_call(void)
{
	static char bytes[256] __attribute__((aligned(8)));

	asan_poison_memory_region(bytes + 64, 64);
	memset(bytes, 1, 64 + 64 * bug); /* @poison-call */
	asan_unpoison_memory_region(bytes, sizeof(bytes));
	show(bytes[127]);
}

/* ASan leaves a granule alone unless its end is poisoned. */
static void poison_part(void)
{
	char *block = calloc(32, 1);

	asan_poison_memory_region(block, 12);
	sink = block[8 - bug]; /* @poison-part */
	free(block);
}

static void container(void)
{
	char *block = calloc(64, 1);

	sanitizer_annotate_contiguous_container(block, block + 64, block + 64, block + 10);
	sanitizer_annotate_contiguous_container(block, block + 64, block + 10, block + 20);
	sink = block[19 + bug]; /* @container */
	free(block);
}

static void probe(void)
{
	static const char *const names[] = { "__asan_init",
					     "__lsan_init",
					     "__sanitizer_get_allocated_size",
					     "__sanitizer_start_switch_fiber",
					     "mallocx",
					     "tc_malloc" };

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (dlsym(RTLD_DEFAULT, names[i]))
			puts(names[i]);
}

static const struct victim_case cases[] = {
	{ "leak", make_cache },
	{ "ignore", ignore },
	{ "disable", disable },
	{ "root", root },
	{ "recoverable", recoverable },
	{ "last-check", last_check },
	{ "turn-off", turn_off },
	{ "suppress", suppress },
	{ "suppress-child", suppress_child },
	{ "default-options", default_options },
	{ "poison", poison },
	{ "poison-call", poison_call },
	{ "poison-part", poison_part },
	{ "container", container },
	{ "probe", probe },
};

int main(int argc, char **argv)
{
	bug = argc > 2;

	int status = RUN_NAMED(cases, argv[1]);
	scrub();
	return status;
}
