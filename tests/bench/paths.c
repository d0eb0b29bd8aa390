/* paths.c - `paths MODE COUNT` stresses one path that the real programs hardly touch. */
#include <fencepost.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000, LIVE_SLOTS = 1024, CHURN_ROUNDS = 10000000, MAX_THREADS = 64 };

static void *volatile kept;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / NANOSECONDS;
}

static void keep_list(long count)
{
	for (long i = 0; i < count; i++) {
		void **node = malloc(16 + i % 4 * 16);

		*node = kept;
		kept = node;
	}
}

/* Prints when main() ends: what follows is the leak scan and the tear-down. */
static void scan(long count)
{
	keep_list(count);
	printf("%f\n", now());
}

static void forks(long count)
{
	keep_list(10000);
	for (long i = 0; i < count; i++) {
		if (fork() == 0)
			_exit(0);
		wait(NULL);
	}
}

static void *allocate_once(void *unused)
{
	void *volatile block = malloc(100);

	free(block);
	return unused;
}

static void threads(long count)
{
	for (long i = 0; i < count; i++) {
		pthread_t thread;

		pthread_create(&thread, NULL, allocate_once, NULL);
		pthread_join(thread, NULL);
	}
}

static void *replace_blocks(void *unused)
{
	void *slots[LIVE_SLOTS] = { 0 };

	for (unsigned i = 0; i < CHURN_ROUNDS; i++) {
		unsigned slot = i * 389 % LIVE_SLOTS;

		free(slots[slot]);
		slots[slot] = malloc(16 + i % 200);
	}
	for (int i = 0; i < LIVE_SLOTS; i++)
		free(slots[i]);
	return unused;
}

/* Each of count threads does the same work, so with enough cores the time should not grow. */
static void churn(long count)
{
	pthread_t workers[MAX_THREADS];

	for (long i = 0; i < count && i < MAX_THREADS; i++)
		pthread_create(&workers[i], NULL, replace_blocks, NULL);
	for (long i = 0; i < count && i < MAX_THREADS; i++)
		pthread_join(workers[i], NULL);
}

/* A number's decimal digits spell the path to its allocation, which makes each stack distinct. */
static void descend(long number);
#define DIGITS(X) \
	X(0)      \
	X(1)      \
	X(2)      \
	X(3)      \
	X(4)      \
	X(5)      \
	X(6)      \
	X(7)      \
	X(8)      \
	X(9)
#define DEFINE_STEP(digit)                                           \
	__attribute__((noinline)) static void step##digit(long rest) \
	{                                                            \
		descend(rest);                                       \
		kept = (void *)(digit);                              \
	}
#define NAME_STEP(digit) step##digit,
DIGITS(DEFINE_STEP)

static void descend(long number)
{
	static void (*const steps[])(long) = { DIGITS(NAME_STEP) };

	if (number == 0)
		kept = malloc(24);
	else
		steps[number % 10](number / 10);
}

static void leaks(long count)
{
	for (long i = 1; i <= count; i++)
		descend(i);
}

/* Prints the name and the nanoseconds of a call. */
#define TIME_CALL(name, rounds, ...)                                                  \
	do {                                                                          \
		double start = now();                                                 \
		for (int round = 0; round < (rounds); round++)                        \
			(void)(__VA_ARGS__);                                          \
		printf("%s\t%.0f\n", name, (now() - start) * NANOSECONDS / (rounds)); \
	} while (0)

/* With count blocks alive. */
static void api(long count)
{
	enum { MANY = 100000, FEW = 3 };
	static char object[32];
	fencepost_stats_t stats;
	fencepost_pool_t pool = fencepost_pool_create("bench");

	keep_list(count);

	fencepost_mark_t mark = fencepost_mark();

	TIME_CALL("active", MANY, fencepost_active());
	TIME_CALL("mark", MANY, fencepost_mark());
	TIME_CALL("ignore_begin, ignore_end", MANY, fencepost_ignore_begin(),
		  fencepost_ignore_end());
	TIME_CALL("fail_after", MANY, fencepost_fail_after((size_t)-1));
	TIME_CALL("malloc, free_sized", MANY, fencepost_free_sized(malloc(32), 32));
	TIME_CALL("pool_alloc, pool_free", MANY, fencepost_pool_alloc(pool, object, sizeof(object)),
		  fencepost_pool_free(pool, object));
	TIME_CALL("pool_create, pool_destroy", FEW,
		  fencepost_pool_destroy(fencepost_pool_create("")));
	TIME_CALL("stats", FEW, fencepost_stats(&stats));
	TIME_CALL("check", FEW, fencepost_check());
	TIME_CALL("leaks_since", FEW, fencepost_leaks_since(mark));
	TIME_CALL("live_since", FEW, fencepost_live_since(mark));
	TIME_CALL("release", FEW, fencepost_release(mark));
	TIME_CALL("describe", FEW, fencepost_describe(kept));
	TIME_CALL("ignore", MANY, fencepost_ignore(kept));
	fencepost_pool_destroy(pool);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(long count);
	} modes[] = {
		{ "blocks", keep_list }, { "scan", scan },   { "forks", forks },
		{ "threads", threads },	 { "churn", churn }, { "leaks", leaks },
		{ "api", api },
	};

	for (size_t i = 0; argc == 3 && i < sizeof(modes) / sizeof(*modes); i++) {
		if (strcmp(argv[1], modes[i].name) == 0) {
			modes[i].run(strtol(argv[2], NULL, 10));
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
