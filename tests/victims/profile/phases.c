/* Heaps whose peaks are known to the byte. It prints nothing, so libc allocates nothing. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CACHED = 1000, THREADS = 4 };

static void *volatile held;

static void free_all(void **blocks)
{
	for (int i = 0; i < CACHED; i++)
		free(blocks[i]);
}

static void fill_cache(void **cache)
{
	for (int i = 0; i < CACHED; i++)
		cache[i] = malloc(1000); /* @cache */
}

static void churn(void)
{
	for (int i = 0; i < 5000; i++)
		free(malloc(16)); /* @churn */
}

/* The peak is the cache and the spike. The larger block before them, and the one after, are not. */
static void plain(void)
{
	void *cache[CACHED];

	free(malloc(3500000));
	fill_cache(cache);
	usleep(10000);
	free(malloc(3000000)); /* @spike */
	free_all(cache);
	churn();
	held = malloc(3999999);
}

/* Moves, grows in place and shrinks: one block, never two. */
static void resize(void)
{
	for (size_t size = 1; size <= 300; size++)
		free(realloc(malloc(size), size + 1));
	for (size_t size = 1; size <= 50000; size += 7)
		held = realloc(held, size); /* @resize */
	held = realloc(held, 10);
}

/* Each number spells another path, and all of them end in the same four frames. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void branch(unsigned number, int depth)
{
	if (depth == 0)
		held = malloc(10);
	else if (depth > 4 && number >> (depth - 5) & 1)
		branch(number, depth - 1);
	else
		branch(number & 0xFFF, depth - 1);
}

static void many_stacks(void)
{
	for (unsigned number = 0; number < 4096; number++)
		branch(number, 4 + 12);
}

static pthread_barrier_t all_full;

static void *work(void *cache)
{
	churn();
	fill_cache(cache);
	pthread_barrier_wait(&all_full);
	return NULL;
}

/* Each cache is freed by another thread than the one that filled it. */
static void threads(void)
{
	static void *caches[THREADS][CACHED];
	pthread_t workers[THREADS];

	pthread_barrier_init(&all_full, NULL, THREADS);
	for (int round = 0; round < 3; round++) {
		for (int i = 0; i < THREADS; i++)
			pthread_create(&workers[i], NULL, work, caches[i]);
		for (int i = 0; i < THREADS; i++)
			pthread_join(workers[i], NULL);
		for (int i = 0; i < THREADS; i++)
			free_all(caches[i]);
	}
}

static void in_child(void)
{
	free(malloc(7000)); /* @child */
	exit(0);
}

static void forks(void)
{
	churn();
	held = malloc(500);
	if (fork() == 0)
		in_child();
	wait(NULL);
}

int main(int argc, char **argv)
{
	const char *habit = argc > 1 ? argv[1] : "";

	if (strcmp(habit, "resize") == 0)
		resize();
	else if (strcmp(habit, "threads") == 0)
		threads();
	else if (strcmp(habit, "many") == 0)
		many_stacks();
	else if (strcmp(habit, "fork") == 0)
		forks();
	else
		plain();
	if (strcmp(habit, "abort") == 0)
		abort();
	if (strcmp(habit, "linger") == 0 && fork() == 0) {
		held = malloc(2);
		sleep(60);
	}
	return 0;
}
