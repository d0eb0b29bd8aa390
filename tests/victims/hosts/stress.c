/* usage: stress CASE SEED SCALE. Every case but wild is a correct program. */
// NOLINTBEGIN(clang-analyzer-unix.Malloc,bugprone-signal-handler,cert-sig30-c)
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 64, SLOTS = 512, STACK_SIZE = 128 * 1024 };

static _Thread_local unsigned seed;
static unsigned first_seed;
static long scale;
static atomic_long steps;
static _Atomic(char *) slots[SLOTS];
static pthread_key_t key;

/* Between a load and a fork, glibc itself may leave the child a lock that nobody will release. */
static pthread_rwlock_t loading = PTHREAD_RWLOCK_INITIALIZER;

static unsigned pick(unsigned bound)
{
	return (unsigned)rand_r(&seed) % bound;
}

static void require(int condition)
{
	if (!condition)
		abort();
}

static pthread_t start(void *(*routine)(void *), long number)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	require(pthread_create(&thread, &attributes, routine, (void *)number) == 0);
	return thread;
}

/* A block is a string of one letter, so that whoever gets it can tell that it is whole. */
static void trade(void)
{
	size_t size = 2 + pick(pick(50) ? 300 : 200000);
	char *block = pick(4) ? malloc(size) : pick(2) ? calloc(size, 1) : valloc(size);

	memset(block, 'a' + (int)pick(26), size - 1);
	block[size - 1] = '\0';
	block = atomic_exchange(&slots[pick(SLOTS)], block);
	if (block && pick(4) == 0)
		block = realloc(block, strlen(block) + 1 + pick(100));
	require(!block || !block[strspn(block, (char[]){ block[0], '\0' })]);
	free(block);
}

static void use_plugin(void)
{
	pthread_rwlock_rdlock(&loading);
	void *plugin = dlopen(pick(2) ? "plugin.so" : "second.so", RTLD_NOW);
	require(plugin != NULL);
	void *block = ((void *(*)(void))dlsym(plugin, "plugin_make"))();
	dlclose(plugin);
	pthread_rwlock_unlock(&loading);
	free(block);
}

static void use_child(void)
{
	int status;

	pthread_rwlock_wrlock(&loading);
	pid_t child = fork();
	if (child == 0) {
		for (int i = 0; i < 20; i++)
			trade();
		if (pick(4) == 0)
			execlp("true", "true", (char *)NULL);
		_exit(0);
	}
	pthread_rwlock_unlock(&loading);
	require(waitpid(child, &status, 0) == child && status == 0);
}

static void *live_briefly(void *number)
{
	seed = first_seed + (unsigned)(long)number;
	pthread_setspecific(key, malloc(1 + pick(100)));
	trade();
	if (pick(8) == 0)
		pthread_exit(NULL);
	return NULL;
}

static void leave(void)
{
	static atomic_flag leaving = ATOMIC_FLAG_INIT;

	if (atomic_flag_test_and_set(&leaving))
		return;
	/* exit() runs the destructors of plugins that other threads may be unloading. */
	if (first_seed % 4 == 0)
		_exit(0);
	pthread_rwlock_wrlock(&loading);
	exit(0);
}

static void *churn(void *number)
{
	sigset_t all;

	seed = first_seed * THREADS + (unsigned)(long)number;
	sigfillset(&all);
	if (pick(4) == 0)
		pthread_sigmask(SIG_BLOCK, &all, NULL);
	while (!steps)
		usleep(1000);
	for (;;) {
		unsigned choice = pick(1000);

		if (++steps > scale)
			leave();
		if (choice < 1)
			use_child();
		else if (choice < 8)
			use_plugin();
		else if (choice < 12)
			pthread_join(start(live_briefly, choice), NULL);
		else
			trade();
		/* With more threads than cores, the one that is leaving must get its turn. */
		if (steps > scale)
			usleep(100);
	}
}

static void crowd(void)
{
	for (long i = 0; i < THREADS; i++)
		start(churn, i);
	steps = 1;
	if (first_seed % 2)
		pthread_exit(NULL);
	churn((void *)THREADS);
}

static void trade_or_leave(int number)
{
	(void)number;
	if (++steps <= scale)
		trade();
	else
		leave();
}

static void *keep_trading(void *number)
{
	seed = first_seed * THREADS + (unsigned)(long)number;
	for (;;)
		trade();
}

/* Handlers allocate, and at last exit, in threads that are mostly inside the allocator. */
static void handlers(void)
{
	enum { TRADERS = 4 };
	pthread_t threads[TRADERS];

	signal(SIGUSR1, trade_or_leave);
	for (long i = 0; i < TRADERS; i++)
		threads[i] = start(keep_trading, i);
	for (;;) {
		pthread_kill(threads[pick(TRADERS)], SIGUSR1);
		usleep(20);
	}
}

static void *pipe_or_fork(void *number)
{
	seed = first_seed * THREADS + (unsigned)(long)number;
	while (++steps <= scale) {
		if ((long)number % 4 == 0) {
			use_child();
			continue;
		}

		FILE *stream = popen(":", "r"); // NOLINT(cert-env33-c)
		trade();
		require(stream && pclose(stream) == 0);
	}
	return NULL;
}

/* With more than eight streams open, popen() allocates under a lock that fork() takes. */
static void pipes(void)
{
	pthread_t threads[16];

	for (long i = 0; i < 16; i++)
		threads[i] = start(pipe_or_fork, i);
	for (long i = 0; i < 16; i++)
		pthread_join(threads[i], NULL);
}

static void brief(void)
{
	enum { AT_ONCE = 8 };
	pthread_t threads[AT_ONCE];

	for (long done = 0; done < scale; done += AT_ONCE) {
		for (long i = 0; i < AT_ONCE; i++)
			threads[i] = start(live_briefly, done + i);
		for (long i = 0; i < AT_ONCE; i++)
			pthread_join(threads[i], NULL);
	}
}

static void list(void)
{
	static void **head;

	for (long i = 0; i < scale; i++) {
		void **node = malloc(16);
		*node = head;
		head = node;
	}
}

/* Writes over headers and fences, of live blocks and of freed ones. */
static void wild(void)
{
	enum { SIZE = 200, REACH = 32 };
	static char *blocks[SLOTS];

	for (long i = 0; i < scale; i++) {
		char **block = &blocks[pick(SLOTS)];

		if (*block)
			(*block)[(int)pick(SIZE + 2 * REACH) - REACH] = (char)pick(256);
		if (pick(2)) {
			char *old = *block;
			*block = realloc(old, SIZE);
			if (old && pick(8) == 0)
				old[(int)pick(SIZE + REACH) - REACH] = (char)pick(256);
		}
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { { "crowd", crowd }, { "brief", brief },	    { "list", list },
		      { "wild", wild },	  { "handlers", handlers }, { "pipes", pipes } };

	require(argc == 4);
	seed = first_seed = (unsigned)(int)strtol(argv[2], NULL, 10);
	scale = strtol(argv[3], NULL, 10);
	pthread_key_create(&key, free);
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) == 0) {
			cases[i].run();
			return puts("done") < 0;
		}
	}
	return 2;
}
// NOLINTEND(clang-analyzer-unix.Malloc,bugprone-signal-handler,cert-sig30-c)
