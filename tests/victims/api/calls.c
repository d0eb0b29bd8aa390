/* The calls of <fencepost.h>, pools apart. Built as C and as C++. */
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
// NOLINTBEGIN(clang-diagnostic-deprecated-declarations)
#include "tests/victims/api/cases.h"

#include <dlfcn.h>
#include <fencepost.h>
#include <locale.h>
#include <pthread.h>
#include <pwd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *volatile kept[4];

static NOINLINE void lose(size_t size)
{
	void *volatile block = malloc(size); /* @lost */

	(void)block;
}

static NOINLINE void lose_ignored_pair(void)
{
	void **holder = (void **)malloc(sizeof(void *));

	*holder = malloc(8);
	show(fencepost_ignore(holder));
}

static void active(void)
{
	errno = EDOM;
	show(fencepost_active());
	show(fencepost_mark() != 0);
	show(errno == EDOM);
}

static void leaks(void)
{
	fencepost_mark_t outer = fencepost_mark();
	lose(10);
	fencepost_mark_t inner = fencepost_mark();
	lose(20);
	size_t inner_leaks = fencepost_leaks_since(inner);

	show(inner_leaks);
	show(fencepost_leaks_since(outer));
	show(fencepost_leaks_since(fencepost_mark()));
}

/* Optimised, this keeps its only pointers in registers. */
static void no_leaks(void)
{
	fencepost_mark_t mark = fencepost_mark();
	void *a = malloc(1), *b = malloc(2), *c = malloc(3), *d = malloc(4), *e = malloc(5);

	show(fencepost_leaks_since(mark));
	free(a);
	free(b);
	free(c);
	free(d);
	free(e);
}

static void live(void)
{
	kept[0] = malloc(5);
	fencepost_mark_t mark = fencepost_mark();
	for (int i = 1; i < 4; i++)
		kept[i] = malloc(100);
	free(kept[3]);
	show(fencepost_live_since(mark));
}

static void release(void)
{
	kept[0] = malloc(5);
	fencepost_mark_t outer = fencepost_mark();
	lose(1 << 20);
	fencepost_mark_t inner = fencepost_mark();
	lose(10);
	lose(20);
	kept[1] = malloc(30);
	free(kept[1]);

	show(fencepost_release(inner));
	show(fencepost_release(outer));
	show(fencepost_release(outer));
	free(kept[0]);
}

static char *released_block(void)
{
	fencepost_mark_t mark = fencepost_mark();
	char *block = (char *)malloc(24);

	show(fencepost_release(mark)); /* @release */
	return block;
}

static void release_then_use(void)
{
	*(volatile char *)released_block() = 1; /* @use */
}

static void release_then_free(void)
{
	free(released_block());
}

static void use_runtime(void)
{
	time_t now = 0;

	printf("%s ", getenv("KEPT"));
	show(localtime(&now)->tm_hour);
	show(getpwuid(0)->pw_uid);
	show(strlen(strerror(-5)) > 0);
	show(dlopen("/nonexistent/plugin.so", RTLD_NOW) == NULL);
	show(strlen(dlerror()) > 0);
	show(MB_CUR_MAX > 0);
}

static void *idle(void *argument)
{
	return argument;
}

static void release_spares_runtime(void)
{
	fencepost_mark_t mark = fencepost_mark();
	FILE *file = tmpfile();
	void *library = dlopen("libm.so.6", RTLD_NOW);
	pthread_t thread;

	setenv("KEPT", "kept", 1);
	setenv("TZ", "EAST-3", 1);
	setlocale(LC_ALL, "C.UTF-8");
	fputs("text", file);
	pthread_create(&thread, NULL, idle, NULL);
	pthread_join(thread, NULL);
	use_runtime();
	fencepost_release(mark);
	use_runtime();
	pthread_create(&thread, NULL, idle, NULL);
	pthread_join(thread, NULL);
	fclose(file);
	dlclose(library);
}

static void release_frees_gifts(void)
{
	FILE *file = tmpfile();
	char *line = NULL, *text = NULL;
	size_t size = 0;

	fputs("a line\n", file);
	rewind(file);
	fencepost_mark_t mark = fencepost_mark();
	if (getline(&line, &size, file) < 0 || asprintf(&text, "%d", 42) < 0)
		abort();
	printf("%s ", strtok(strdup("one two"), " "));
	kept[0] = realpath("/", NULL);
	show(fencepost_release(mark));
	fclose(file);
}

static void *allocate(void *slot)
{
	*(void **)slot = malloc(16);
	return NULL;
}

static void *release_in_thread(void *mark)
{
	lose(16);
	show(fencepost_release(*(fencepost_mark_t *)mark));
	return NULL;
}

static void release_own_thread(void)
{
	fencepost_mark_t mark = fencepost_mark();
	void *theirs = NULL, *mine = malloc(8);
	pthread_t thread;

	pthread_create(&thread, NULL, allocate, &theirs);
	pthread_join(thread, NULL);
	pthread_create(&thread, NULL, release_in_thread, &mark);
	pthread_join(thread, NULL);
	free(theirs);
	free(mine);
}

static void release_in_child(void)
{
	fencepost_mark_t mark = fencepost_mark();
	int status = 0;

	kept[0] = malloc(8);
	if (fork() == 0) {
		lose(8);
		_exit((int)fencepost_release(mark));
	}
	wait(&status);
	show(WEXITSTATUS(status));
}

static void *release_among_streams(void *miscounts)
{
	for (int i = 0; i < 300; i++) {
		fencepost_mark_t mark = fencepost_mark();
		FILE *file = fopen("/dev/null", "w");
		char *volatile text = strdup("text");

		fputs(text, file);
		if (i % 50 == 0 && fork() == 0)
			_exit(fencepost_release(mark) > 1);
		*(size_t *)miscounts += fencepost_release(mark) != (size_t)fencepost_active();
		fclose(file);
	}
	return NULL;
}

static void release_concurrently(void)
{
	size_t miscounts[2] = { 0, 0 };
	pthread_t thread;

	pthread_create(&thread, NULL, release_among_streams, &miscounts[0]);
	release_among_streams(&miscounts[1]);
	pthread_join(thread, NULL);
	for (int status; wait(&status) > 0;)
		miscounts[0] += status != 0;
	show(miscounts[0] + miscounts[1]);
}

static void right_size(void)
{
	fencepost_free_sized(malloc(24), 24);
	fencepost_free_sized(NULL, 0);
}

static void wrong_size(void)
{
	fencepost_free_sized(malloc(24), 16); /* @sized */
	show(0);			      /* or the call above becomes a jump */
}

static void check(void)
{
	volatile char *block = (char *)malloc(10);

	show(fencepost_check());
	block[10] = 1;		 /* @damage */
	show(fencepost_check()); /* @check */
	show(fencepost_check());
	free((void *)block);
}

static void stats(void)
{
	fencepost_stats_t before, after;
	size_t in_classes = 0;

	fencepost_stats(&before);
	kept[0] = malloc(1000);
	kept[1] = malloc(1 << 20);
	free(kept[1]);
	show(fencepost_stats(&after));
	show(after.live_blocks - before.live_blocks);
	show(after.live_bytes - before.live_bytes);
	show(after.total_blocks - before.total_blocks);
	show(after.types[FENCEPOST_BLOCK_NORMAL].live_bytes -
	     before.types[FENCEPOST_BLOCK_NORMAL].live_bytes);
	for (size_t i = 0; i < after.class_count; i++)
		in_classes += after.classes[i].live_bytes - before.classes[i].live_bytes;
	show(in_classes);
	show(after.peak_bytes > 1 << 20);
	show(after.fragmentation >= 0 && after.fragmentation <= 1);
}

static void describe(void)
{
	char *block = (char *)malloc(24);
	int local = 0;

	show(fencepost_describe(block + 8));
	free(block);
	show(fencepost_describe(block));
	show(fencepost_describe(&local));
	show(fencepost_describe(NULL));
}

static void ignore(void)
{
	fencepost_mark_t mark = fencepost_mark();

	lose_ignored_pair();
	fencepost_ignore_begin();
	fencepost_ignore_begin();
	fencepost_ignore_end();
	lose(10);
	show(fencepost_ignore_end());
	show(fencepost_ignore_end());
	show(fencepost_ignore(&mark));
	show(fencepost_leaks_since(mark));
}

static void ignore_ends(void)
{
	fencepost_ignore_begin();
	fencepost_ignore_end();
	lose(10);
}

static void fail(void)
{
	int armed = fencepost_fail_after(2);

	for (int i = 0; i < 4; i++)
		kept[i] = malloc(8);
	show(armed);
	for (int i = 0; i < 4; i++)
		show(kept[i] != NULL);
	fencepost_fail_after(0);
	fencepost_fail_after((size_t)-1);
	show((kept[2] = realloc(kept[2], 8)) != NULL);
}

/* Rounds of every length, so that some outlast the shortcut that a large heap earns. */
static size_t count_wrong_rounds(void)
{
	fencepost_mark_t outer = fencepost_mark();
	size_t wrong = 0;

	for (size_t round = 0; round < 48; round++) {
		fencepost_mark_t inner = fencepost_mark();
		size_t count = (size_t)1 << round % 16;

		for (size_t i = 0; i < count; i++)
			lose(1 + (round + i) % 200);
		wrong += fencepost_release(round % 3 ? inner : outer) != count;
	}
	return wrong;
}

static void *do_nothing(void *unused)
{
	return unused;
}

static void release_on_large_heap(void)
{
	pthread_t thread;

	for (int i = 0; i < 70000; i++) {
		void **node = (void **)malloc(sizeof(void *));

		*node = kept[0];
		kept[0] = node;
	}
	if (!fencepost_active())
		return;

	size_t before = mallinfo2().uordblks, wrong = count_wrong_rounds();
	show(mallinfo2().uordblks - before);
	pthread_create(&thread, NULL, do_nothing, NULL);
	pthread_join(thread, NULL);
	show(wrong + count_wrong_rounds());
}

static void glibc_inquiries(void)
{
	struct mallinfo2 before = mallinfo2();
	kept[0] = malloc(5000);
	struct mallinfo2 after = mallinfo2();

	show(after.uordblks - before.uordblks >= 5000);
	show(after.arena == after.uordblks + after.fordblks);
	show(mallinfo().uordblks >= 5000);
	show(mallopt(M_ARENA_MAX, 1));
	show(malloc_trim(0) >= 0);
	show(malloc_info(1, stderr) != 0);
	malloc_stats();
	show(malloc_info(0, stderr));
}

static const struct victim_case cases[] = {
	{ "active", active },
	{ "leaks", leaks },
	{ "no-leaks", no_leaks },
	{ "live", live },
	{ "release", release },
	{ "release-then-use", release_then_use },
	{ "release-then-free", release_then_free },
	{ "release-spares-runtime", release_spares_runtime },
	{ "release-frees-gifts", release_frees_gifts },
	{ "release-own-thread", release_own_thread },
	{ "release-in-child", release_in_child },
	{ "release-concurrently", release_concurrently },
	{ "release-on-large-heap", release_on_large_heap },
	{ "right-size", right_size },
	{ "wrong-size", wrong_size },
	{ "check", check },
	{ "stats", stats },
	{ "describe", describe },
	{ "ignore", ignore },
	{ "ignore-ends", ignore_ends },
	{ "fail", fail },
	{ "glibc-inquiries", glibc_inquiries },
};

int main(int argc, char **argv)
{
	return RUN_NAMED(cases, argc > 1 ? argv[1] : NULL);
}
// NOLINTEND(clang-diagnostic-deprecated-declarations)
// NOLINTEND(clang-analyzer-unix.Malloc)
