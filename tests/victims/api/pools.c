/* Annotated pools. The second argument says where their memory comes from. */
#include "tests/victims/api/cases.h"

#include <fencepost.h>
#include <pthread.h>
#include <sys/mman.h>

enum { SLOTS = 64, THREADS = 4, ROUNDS = 20000 };

struct item {
	struct item *next; /* in the free list too */
	void *payload;
};

struct pool {
	fencepost_pool_t handle;
	struct item *memory, *spare;
};

static const char *backing = "malloc";
static struct pool first, second;
static struct item *volatile kept;

static struct item *get_memory(void)
{
	static struct item fixed[2][SLOTS];
	static int used;

	if (strcmp(backing, "static") == 0)
		return fixed[used++];
	if (strcmp(backing, "mmap") == 0)
		return mmap(NULL, sizeof(*fixed), PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return calloc(SLOTS, sizeof(struct item));
}

static NOINLINE void open_pool(struct pool *pool, const char *name)
{
	*pool = (struct pool){ fencepost_pool_create(name), get_memory(), NULL };
	for (int i = 0; i < SLOTS; i++) {
		pool->memory[i].next = pool->spare;
		pool->spare = &pool->memory[i];
	}
}

static NOINLINE struct item *take(struct pool *pool)
{
	struct item *item = pool->spare;

	pool->spare = item->next;
	item->next = NULL;
	fencepost_pool_alloc(pool->handle, item, sizeof(*item)); /* @take */
	return item;
}

static NOINLINE void give(struct pool *pool, struct item *item)
{
	fencepost_pool_free(pool->handle, item); /* @give */
	item->next = pool->spare;
	pool->spare = item;
}

static NOINLINE void lose_one(void)
{
	take(&first);
}

static NOINLINE void lose_one_with_payload(void)
{
	take(&first)->payload = malloc(100);
}

static void clean(void)
{
	fencepost_mark_t mark = fencepost_mark();

	kept = take(&first);
	kept->next = take(&first);
	kept->next->payload = malloc(100);
	for (int i = 0; i < 3; i++)
		give(&first, take(&first));
	show(fencepost_leaks_since(mark));
}

static void leak(void)
{
	fencepost_mark_t mark = fencepost_mark();

	lose_one_with_payload();
	kept = take(&first);
	show(fencepost_leaks_since(mark));
}

static NOINLINE void lose_ring(void)
{
	struct item *head = take(&first);

	head->next = take(&first);
	head->next->next = head;
}

static void leak_at_exit(void)
{
	lose_ring();
	kept = take(&first);
}

static void double_free(void)
{
	struct item *item = take(&first);

	give(&first, item);
	show(fencepost_pool_free(first.handle, item)); /* @again */
}

static void wrong_pool(void)
{
	open_pool(&second, "edges");
	give(&second, take(&first));
}

static void wild_free(void)
{
	kept = take(&first);
	fencepost_pool_free(first.handle, &kept->payload);
}

static void destroy(void)
{
	lose_one();
	lose_one();
	show(fencepost_pool_destroy(first.handle));
}

static void use_destroyed(void)
{
	fencepost_pool_destroy(first.handle);
	lose_one();
}

static void free_arena(void)
{
	lose_one();
	free(first.memory);
}

static void ignore(void)
{
	show(fencepost_ignore(take(&first)));
	fencepost_ignore_begin();
	lose_one();
	fencepost_ignore_end();
}

static void describe(void)
{
	show(fencepost_describe(kept = take(&first)));
}

/* The inner pool's first object has the address of the outer object that it is carved from. */
static void nested(void)
{
	fencepost_pool_t inner = fencepost_pool_create(NULL);
	struct item *item = take(&first);

	show(fencepost_pool_alloc(inner, item, sizeof(void *)));
	show(fencepost_pool_free(inner, item));
	give(&first, item);
}

static void *churn(void *unused)
{
	struct pool pool;

	open_pool(&pool, "own");
	for (int i = 0; i < ROUNDS; i++)
		give(&pool, take(&pool));
	fencepost_pool_destroy(pool.handle);
	free(pool.memory);
	return unused;
}

static void threads(void)
{
	pthread_t workers[THREADS];
	size_t leaks = 0;

	for (int i = 0; i < THREADS; i++)
		pthread_create(&workers[i], NULL, churn, NULL);
	for (int i = 0; i < THREADS; i++) {
		leaks += fencepost_leaks_since(0);
		pthread_join(workers[i], NULL);
	}
	show(leaks);
}

static const struct victim_case cases[] = {
	{ "clean", clean },
	{ "leak", leak },
	{ "leak-at-exit", leak_at_exit },
	{ "double-free", double_free },
	{ "wrong-pool", wrong_pool },
	{ "wild-free", wild_free },
	{ "destroy", destroy },
	{ "use-destroyed", use_destroyed },
	{ "free-arena", free_arena },
	{ "ignore", ignore },
	{ "describe", describe },
	{ "nested", nested },
	{ "threads", threads },
};

int main(int argc, char **argv)
{
	if (argc > 2)
		backing = argv[2];
	open_pool(&first, "nodes");
	return RUN_NAMED(cases, argc > 1 ? argv[1] : NULL);
}
