/* Valgrind's client requests. Each case is correct unless a second argument follows, and prints
 * what its requests answer. */
#include "tests/victims/api/cases.h"

#if __has_include(<valgrind/memcheck.h>)
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <valgrind/callgrind.h>
#include <valgrind/memcheck.h>

enum { ARENA = 4096, SIZE = 24, RED_ZONE = 8, THREADS = 4, ROUNDS = 50000 };

static int bug;
static char *arena;
static volatile char sink;
static void *volatile kept;

static void open_arena(void)
{
	arena = malloc(ARENA);
	VALGRIND_MAKE_MEM_NOACCESS(arena, ARENA);
}

static NOINLINE char *take(size_t offset)
{
	if (!arena) {
		open_arena();
		VALGRIND_CREATE_MEMPOOL(&arena, RED_ZONE, 0);
	}
	VALGRIND_MEMPOOL_ALLOC(&arena, arena + offset, SIZE); /* @take */
	return arena + offset;
}

static NOINLINE void give(const char *object)
{
	VALGRIND_MEMPOOL_FREE(&arena, object); /* @give */
}

static NOINLINE char *carve(size_t offset, int zeroed)
{
	if (!arena)
		open_arena();
	VALGRIND_MALLOCLIKE_BLOCK(arena + offset, SIZE, RED_ZONE, zeroed); /* @carve */
	return arena + offset;
}

/* Overwrites the pointers that earlier calls have left below the stack pointer. */
static NOINLINE void scrub(void)
{
	volatile char bytes[ARENA];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = 0;
}

static void pool_overflow(void)
{
	char *object = take(64);

	object[SIZE - 1 + bug] = 1; /* @pool-overflow */
	give(object);
}

static void pool_underflow(void)
{
	char *object = take(64);

	object[-bug] = 1; /* @pool-underflow */
	give(object);
}

static void pool_memset(void)
{
	char *object = take(64);

	memset(object, 0, SIZE + bug); /* @pool-memset */
	give(object);
}

static void pool_late(void)
{
	char *object = take(64);

	object[8] = 1;
	give(object);
	if (!bug)
		take(64);
	object[8] = 2; /* @pool-late */
	kept = object;
}

static void pool_twice(void)
{
	char *object = take(64);

	give(object);
	if (bug)
		give(object);
}

static void pool_leak(void)
{
	kept = take(64);
	if (bug)
		take(128);
}

static void pool_unset(void)
{
	int *object = kept = take(64);

	if (!bug)
		*object = 1;
	/* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the planted bug */
	if (*object == 7) /* @pool-unset */
		sink = 1;
}

static void pool_destroy(void)
{
	char *object = take(64);

	show(VALGRIND_MEMPOOL_EXISTS(&arena));
	VALGRIND_DESTROY_MEMPOOL(&arena);
	show(VALGRIND_MEMPOOL_EXISTS(&arena));
	if (bug)
		object[0] = 1; /* @pool-destroy */
	free(arena);
}

static void pool_trim(void)
{
	char *first = kept = take(64);

	take(128);
	VALGRIND_MEMPOOL_TRIM(&arena, arena, 64 + 16);
	first[15 + bug] = 1; /* @pool-trim */
}

static void pool_move(void)
{
	char *object = take(64);

	VALGRIND_MOVE_MEMPOOL(&arena, &sink);
	VALGRIND_MEMPOOL_CHANGE(&sink, object, object + 64, SIZE);
	show(VALGRIND_MEMPOOL_EXISTS(&arena));
	if (bug)
		VALGRIND_MEMPOOL_FREE(&sink, object); /* @pool-move */
	VALGRIND_MEMPOOL_FREE(&sink, object + 64);
}

static void pool_auto_free(void)
{
	open_arena();
	VALGRIND_CREATE_MEMPOOL_EXT(&arena, 0, 0,
				    VALGRIND_MEMPOOL_METAPOOL | VALGRIND_MEMPOOL_AUTO_FREE);
	VALGRIND_MEMPOOL_ALLOC(&arena, arena + 64, 256);

	char *object = carve(128, 0);
	VALGRIND_MEMPOOL_FREE(&arena, arena + 64);
	if (bug)
		object[0] = 1; /* @pool-auto-free */
}

static void block_late(void)
{
	char *block = carve(64, 0);

	block[0] = 1;
	VALGRIND_FREELIKE_BLOCK(block, RED_ZONE);
	if (bug)
		sink = block[0]; /* @block-late */
}

static void block_leak(void)
{
	kept = carve(64, 0);
	if (bug)
		carve(128, 0);
}

static void block_leak_with_host(void)
{
	kept = carve(64, 0);
	arena = NULL;
	if (bug)
		kept = NULL;
}

static void block_zeroed(void)
{
	int *block = kept = carve(64, !bug);

	/* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): the planted bug */
	if (*block == 7) /* @block-zeroed */
		sink = 1;
}

static void block_resize(void)
{
	char *block = kept = carve(64, 0);

	VALGRIND_RESIZEINPLACE_BLOCK(block, SIZE, 40, RED_ZONE);
	block[39] = 1;
	VALGRIND_RESIZEINPLACE_BLOCK(block, 40, 10, RED_ZONE);
	block[9 + bug] = 1; /* @block-resize */
}

/* As GObject does. */
static void block_after_host(void)
{
	char *host = malloc(64);

	VALGRIND_MALLOCLIKE_BLOCK(host + 16, 32, 0, 1);
	free(host);
	VALGRIND_FREELIKE_BLOCK(host + 16, 0);
	if (bug)
		VALGRIND_FREELIKE_BLOCK(host + 24, 0); /* @block-after-host */
}

static void no_access(void)
{
	char *block = calloc(32, 1);

	show(VALGRIND_MAKE_MEM_NOACCESS(block + 16, 16) != 0);
	if (!bug)
		VALGRIND_MAKE_MEM_DEFINED(block + 20, 1);
	sink = block[20]; /* @no-access */
	free(block);
}

static void no_access_mapped(void)
{
	char *pages = mmap(NULL, ARENA, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	VALGRIND_MAKE_MEM_NOACCESS(pages, ARENA);
	if (!bug) {
		munmap(pages, ARENA);
		pages = mmap(pages, ARENA, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			     0);
	}
	pages[1] = 1; /* @no-access-mapped */
}

static void undefined(void)
{
	int *number = kept = calloc(1, sizeof(*number));

	VALGRIND_MAKE_MEM_UNDEFINED(number, sizeof(*number));
	if (!bug)
		VALGRIND_MAKE_MEM_DEFINED_IF_ADDRESSABLE(number, 2 * sizeof(*number));
	if (*number == 7) /* @undefined */
		sink = 1;
}

static void show_offset(const char *block, size_t address)
{
	show(address ? address - (size_t)block : 0);
}

static void check_addressable(void)
{
	char *block = kept = malloc(SIZE);

	show_offset(block,
		    VALGRIND_CHECK_MEM_IS_ADDRESSABLE(block, SIZE + bug)); /* @check-addressable */
}

static void check_defined(void)
{
	char *block = kept = malloc(SIZE);

	memset(block, 1, SIZE - 4 * bug);
	show_offset(block, VALGRIND_CHECK_MEM_IS_DEFINED(block, SIZE)); /* @check-defined */
}

static void *read_freed(void *block)
{
	sink = *(char *)block; /* @disable */
	return NULL;
}

/* Only in the thread that asks, and in pairs that nest. */
static void disable(void)
{
	char *block = malloc(SIZE);
	pthread_t thread;

	free(block);
	VALGRIND_DISABLE_ERROR_REPORTING;
	VALGRIND_DISABLE_ERROR_REPORTING;
	VALGRIND_ENABLE_ERROR_REPORTING;
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the planted bug */
	read_freed(block);
	block[1] = 1;
	show(VALGRIND_COUNT_ERRORS);
	if (bug && pthread_create(&thread, NULL, read_freed, block) == 0)
		pthread_join(thread, NULL);
	VALGRIND_ENABLE_ERROR_REPORTING;
	show(VALGRIND_COUNT_ERRORS);
}

static void disable_range(void)
{
	char *block = kept = malloc(SIZE);

	VALGRIND_DISABLE_ADDR_ERROR_REPORTING_IN_RANGE(block + SIZE, 4);
	VALGRIND_ENABLE_ADDR_ERROR_REPORTING_IN_RANGE(block + SIZE + 1, 1);
	/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the planted bug */
	sink = block[SIZE + 2];
	sink = block[SIZE + bug]; /* @disable-range */
}

static NOINLINE void lose(void)
{
	void **outer = malloc(16);

	*outer = malloc(100);
	kept = outer;
	kept = NULL;
}

static void count_leaks(void)
{
	unsigned long lost, possible, reachable, suppressed;

	if (bug)
		lose();
	scrub();
	VALGRIND_DO_QUICK_LEAK_CHECK;
	VALGRIND_COUNT_LEAKS(lost, possible, reachable, suppressed);
	show(lost);
	VALGRIND_DO_LEAK_CHECK;
	VALGRIND_COUNT_LEAK_BLOCKS(lost, possible, reachable, suppressed);
	show(lost);
	show(VALGRIND_COUNT_ERRORS);
}

static void *churn(void *offset)
{
	for (int i = 0; i < ROUNDS; i++) {
		char *object = take((size_t)offset);

		for (int j = 0; j < SIZE; j++)
			object[j] = (char)i;
		sink = object[i % SIZE];
		give(object);
	}
	return NULL;
}

/* Their objects are neighbours, and so share words of the shadow. */
static void threads(void)
{
	pthread_t workers[THREADS];

	give(take(64));
	for (size_t i = 0; i < THREADS; i++)
		pthread_create(&workers[i], NULL, churn, (void *)(64 + i * (SIZE + RED_ZONE)));
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(workers[i], NULL);
}

static void running(void)
{
	show(RUNNING_ON_VALGRIND);
}

static void unhonoured(void)
{
	char local[8];

	for (int i = 0; i < 2; i++) {
		VALGRIND_MONITOR_COMMAND("leak_check");
		VALGRIND_MAKE_MEM_NOACCESS(local, sizeof(local));
		VALGRIND_STACK_DEREGISTER(VALGRIND_STACK_REGISTER(local, local + 1));
		CALLGRIND_ZERO_STATS;
	}
	memset(local, 0, sizeof(local));
}

static const struct victim_case cases[] = {
	{ "pool-overflow", pool_overflow },
	{ "pool-underflow", pool_underflow },
	{ "pool-memset", pool_memset },
	{ "pool-late", pool_late },
	{ "pool-twice", pool_twice },
	{ "pool-leak", pool_leak },
	{ "pool-unset", pool_unset },
	{ "pool-destroy", pool_destroy },
	{ "pool-trim", pool_trim },
	{ "pool-move", pool_move },
	{ "pool-auto-free", pool_auto_free },
	{ "block-late", block_late },
	{ "block-leak", block_leak },
	{ "block-leak-with-host", block_leak_with_host },
	{ "threads", threads },
	{ "block-zeroed", block_zeroed },
	{ "block-resize", block_resize },
	{ "block-after-host", block_after_host },
	{ "no-access", no_access },
	{ "no-access-mapped", no_access_mapped },
	{ "undefined", undefined },
	{ "check-addressable", check_addressable },
	{ "check-defined", check_defined },
	{ "disable", disable },
	{ "disable-range", disable_range },
	{ "count-leaks", count_leaks },
	{ "running", running },
	{ "unhonoured", unhonoured },
};

int main(int argc, char **argv)
{
	bug = argc > 2;

	int status = RUN_NAMED(cases, argv[1]);
	scrub();
	return status;
}
#else
int main(void)
{
	return 2;
}
#endif
