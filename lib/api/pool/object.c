#include "lib/api/pool/object.h"

/* For each pool: how many freed objects are remembered, to tell a double free from a wild one. */
#define FREED_KEPT 65536

static struct fp_table pools, objects;
static LIST_HEAD(, fp_pool) pool_list;
static uint64_t last_handle;

struct fp_pool *fp_pools_add(void)
{
	struct fp_pool *pool = fp_table_add(&pools, ++last_handle, sizeof(*pool));

	if (pool) {
		TAILQ_INIT(&pool->live);
		TAILQ_INIT(&pool->freed);
		LIST_INSERT_HEAD(&pool_list, pool, peers);
	}
	return pool;
}

struct fp_pool *fp_pools_find(const struct fencepost_pool *handle)
{
	return fp_table_find(&pools, (uintptr_t)handle);
}

void fp_pools_remove(struct fp_pool *pool)
{
	LIST_REMOVE(pool, peers);
	fp_table_remove(&pools, &pool->row, sizeof(*pool));
}

bool fp_object_lost_its_host(const struct fp_object *object)
{
	struct fp_block host;

	return object->host &&
	       !(fp_block_at(object->row.key, &host) && host.record->state == FP_STATE_LIVE &&
		 host.record->request == object->host);
}

/* Returns the request number of the live block around data, or 0. */
static uint64_t claim_host(uintptr_t data)
{
	struct fp_block host;

	if (!fp_block_at(data, &host) || host.record->state != FP_STATE_LIVE)
		return 0;
	fp_block_note_pool(&host);
	return host.record->request;
}

struct fp_object *fp_object_of(const struct fp_pool *pool, uintptr_t data)
{
	struct fp_object *object = fp_table_find(&objects, data);

	while (object && object->pool != pool)
		object = fp_table_find_next(&object->row);
	return object;
}

struct fp_object *fp_object_newest_at(uintptr_t data)
{
	struct fp_object *newest = fp_table_find(&objects, data);

	for (struct fp_object *object = newest; object; object = fp_table_find_next(&object->row))
		if (object->record.request > newest->record.request)
			newest = object;
	return newest;
}

static void dequeue(struct fp_object *object)
{
	struct fp_pool *pool = object->pool;

	TAILQ_REMOVE(fp_object_is_live(object) ? &pool->live : &pool->freed, object, peers);
	pool->freed_count -= !fp_object_is_live(object);
}

struct fp_object *fp_object_add(struct fp_pool *pool, struct fp_range place,
				struct fp_block_record record)
{
	/* A live one is replaced too: that is how an arena looks after a reset. */
	struct fp_object *object = fp_object_of(pool, place.start);

	if (object)
		dequeue(object);
	else
		object = fp_table_add(&objects, place.start, sizeof(*object));
	if (!object)
		return NULL;
	object->pool = pool;
	object->size = place.end - place.start;
	object->host = claim_host(place.start);
	object->record = record;
	TAILQ_INSERT_TAIL(&pool->live, object, peers);
	pool->bounds.start =
		pool->bounds.end ? FP_MIN(pool->bounds.start, place.start) : place.start;
	pool->bounds.end = FP_MAX(pool->bounds.end, place.end);
	return object;
}

struct fp_object *fp_object_retire(struct fp_object *object, fp_stack_id stack)
{
	struct fp_pool *pool = object->pool;

	dequeue(object);
	object->record.state = FP_STATE_FREED;
	object->record.other = stack;
	TAILQ_INSERT_TAIL(&pool->freed, object, peers);
	return ++pool->freed_count > FREED_KEPT ? TAILQ_FIRST(&pool->freed) : NULL;
}

void fp_object_remove(struct fp_object *object)
{
	dequeue(object);
	fp_table_remove(&objects, &object->row, sizeof(*object));
}

void fp_objects_each(void (*visit)(struct fp_object *object, void *context), void *context)
{
	struct fp_object *object;

	for (struct fp_pool *pool = LIST_FIRST(&pool_list); pool; pool = LIST_NEXT(pool, peers)) {
		for (object = TAILQ_FIRST(&pool->live); object; object = TAILQ_NEXT(object, peers))
			visit(object, context);
		for (object = TAILQ_FIRST(&pool->freed); object; object = TAILQ_NEXT(object, peers))
			visit(object, context);
	}
}

void fp_pool_each(fp_pool_visitor *visit, void *context)
{
	for (struct fp_pool *pool = LIST_FIRST(&pool_list); pool; pool = LIST_NEXT(pool, peers))
		for (struct fp_object *object = TAILQ_FIRST(&pool->live); object;
		     object = TAILQ_NEXT(object, peers))
			if (!fp_object_lost_its_host(object))
				visit(object->row.key, object->size, &object->record, context);
}
