#include "lib/api/pool.h"

#include "lib/api/ignore.h"
#include "lib/api/lock.h"
#include "lib/base/text.h"
#include "lib/container/table.h"
#include "lib/detect/misuse/misuse.h"
#include "lib/heap/request.h"
#include "lib/record/wording.h"

#include <sys/queue.h>

#define NAME_SIZE 64
#define MESSAGE_SIZE 256
/* For each pool: how many freed objects are remembered, to tell a double free from a wild one. */
#define FREED_KEPT 65536

/* Keyed by address. Each pool has at most one object at an address, live or freed. */
struct object {
	struct fp_row row;
	TAILQ_ENTRY(object) peers;
	struct pool *pool;
	size_t size;
	uint64_t host; /* the request number of the heap block that it lies in, or 0 */
	struct fp_block_record record;
};

TAILQ_HEAD(object_queue, object);

/* Keyed by handle. */
struct pool {
	struct fp_row row;
	LIST_ENTRY(pool) peers;
	struct object_queue live, freed; /* oldest first */
	size_t freed_count;
	char name[NAME_SIZE];
};

/* A finding that is drawn up under the lock and recorded after it. */
struct complaint {
	struct fp_finding finding;
	char message[MESSAGE_SIZE];
};

static struct fp_table pools, objects;
static LIST_HEAD(, pool) pool_list;
static uint64_t last_handle;

static const struct fp_pool_source scan_source = { fp_api_lock, fp_api_unlock, fp_pool_each };

static bool is_live(const struct object *object)
{
	return object->record.state == FP_STATE_LIVE;
}

/* An arena may be freed whole, without a word about the objects in it. */
static bool lost_its_host(const struct object *object)
{
	struct fp_block host;

	return object->host &&
	       !(fp_block_at(object->row.key, &host) && host.record->state == FP_STATE_LIVE &&
		 host.record->request == object->host);
}

/* Returns the request number of the live block around data, or 0. */
static uint64_t claim_host(uintptr_t data)
{
	static const struct fp_block_record pool_bit = { .pool = 1 };
	struct fp_block host;

	if (!fp_block_at(data, &host) || host.record->state != FP_STATE_LIVE)
		return 0;
	if (!host.record->pool)
		__atomic_fetch_or(&host.record->status, pool_bit.status, __ATOMIC_RELAXED);
	return host.record->request;
}

static struct object *object_of(const struct pool *pool, uintptr_t data)
{
	struct object *object = fp_table_find(&objects, data);

	while (object && object->pool != pool)
		object = fp_table_find_next(&object->row);
	return object;
}

/* Pools share an address when one is carved from the other, or follows it in the same memory. */
static struct object *newest_at(uintptr_t data)
{
	struct object *newest = fp_table_find(&objects, data);

	for (struct object *object = newest; object; object = fp_table_find_next(&object->row))
		if (object->record.request > newest->record.request)
			newest = object;
	return newest;
}

static void dequeue(struct object *object)
{
	struct pool *pool = object->pool;

	TAILQ_REMOVE(is_live(object) ? &pool->live : &pool->freed, object, peers);
	pool->freed_count -= !is_live(object);
}

static void forget(struct object *object)
{
	dequeue(object);
	fp_table_remove(&objects, &object->row, sizeof(*object));
}

static size_t forget_all(struct object_queue *queue)
{
	size_t count = 0;

	for (; !TAILQ_EMPTY(queue); count++)
		forget(TAILQ_FIRST(queue));
	return count;
}

static void retire(struct object *object, fp_stack_id stack)
{
	struct pool *pool = object->pool;

	dequeue(object);
	object->record.state = FP_STATE_FREED;
	object->record.other = stack;
	TAILQ_INSERT_TAIL(&pool->freed, object, peers);
	if (++pool->freed_count > FREED_KEPT)
		forget(TAILQ_FIRST(&pool->freed));
}

static void name_object(const struct object *object, char *text, size_t size)
{
	fp_text_append(text, size, "%s %zu-byte object of pool %s", fp_word_article(object->size),
		       object->size, object->pool->name);
}

struct fencepost_pool *fp_pool_create(const char *name)
{
	fp_leak_set_pools(&scan_source);
	fp_api_lock();
	uint64_t handle = ++last_handle;
	struct pool *pool = fp_table_add(&pools, handle, sizeof(*pool));
	if (pool) {
		TAILQ_INIT(&pool->live);
		TAILQ_INIT(&pool->freed);
		LIST_INSERT_HEAD(&pool_list, pool, peers);
		if (name)
			fp_text_append(pool->name, NAME_SIZE, "\"%.*s\"",
				       (int)(NAME_SIZE - sizeof("\"\"")), name);
		else
			fp_text_append(pool->name, NAME_SIZE, "%lu", handle);
	}
	fp_api_unlock();
	return pool ? (struct fencepost_pool *)handle : NULL;
}

/* Takes the lock only if it returns a pool. */
static struct pool *lock_pool(struct fencepost_pool *handle, const struct fp_caller *caller)
{
	if (!handle)
		return NULL;

	fp_api_lock();
	struct pool *pool = fp_table_find(&pools, (uintptr_t)handle);
	if (!pool) {
		fp_api_unlock();
		fp_misuse_bad_argument("use of a pool that was destroyed or never created", caller);
	}
	return pool;
}

size_t fp_pool_destroy(struct fencepost_pool *handle, const struct fp_caller *caller)
{
	struct pool *pool = lock_pool(handle, caller);
	if (!pool)
		return 0;

	size_t live = forget_all(&pool->live);
	forget_all(&pool->freed);
	LIST_REMOVE(pool, peers);
	fp_table_remove(&pools, &pool->row, sizeof(*pool));
	fp_api_unlock();
	return live;
}

bool fp_pool_alloc(struct fencepost_pool *handle, uintptr_t data, size_t size,
		   const struct fp_caller *caller)
{
	if (!data)
		return false;
	if (size > PTRDIFF_MAX) {
		fp_misuse_bad_argument("pool object of negative size", caller);
		return false;
	}

	struct fp_block_record record = { .request = fp_request_take_number(),
					  .state = FP_STATE_LIVE,
					  .type = fp_ignore_type(),
					  .alloc_stack = fp_stack_capture(caller) };
	struct pool *pool = lock_pool(handle, caller);
	if (!pool)
		return false;

	/* A live one is replaced too: that is how an arena looks after a reset. */
	struct object *object = object_of(pool, data);
	if (object)
		dequeue(object);
	else
		object = fp_table_add(&objects, data, sizeof(*object));
	if (object) {
		object->pool = pool;
		object->size = size;
		object->host = claim_host(data);
		object->record = record;
		TAILQ_INSERT_TAIL(&pool->live, object, peers);
	}
	fp_api_unlock();
	return object != NULL;
}

/* pool has no live object at data. One that another pool has is freed all the same, so that one
 * mistake does not also make a leak. */
static void complain(const struct pool *pool, uintptr_t data, struct complaint *complaint)
{
	struct fp_finding *finding = &complaint->finding;
	struct object *object = newest_at(data);
	char *text = complaint->message;

	if (!object) {
		finding->kind = FP_KIND_INVALID_FREE;
		fp_text_append(text, MESSAGE_SIZE,
			       "free of an address that is no object of pool %s", pool->name);
		return;
	}

	finding->block.address = data;
	finding->block.size = object->size;
	finding->block.request = object->record.request;
	finding->alloc = object->record.alloc_stack;
	if (is_live(object)) {
		finding->kind = FP_KIND_MISMATCHED_FREE;
		fp_text_append(text, MESSAGE_SIZE, "wrong pool: pool %s is given ", pool->name);
		retire(object, finding->error);
	} else {
		finding->kind = FP_KIND_DOUBLE_FREE;
		finding->free = object->record.other;
		fp_text_append(text, MESSAGE_SIZE, "second free of ");
	}
	name_object(object, text, MESSAGE_SIZE);
}

/* Releases the lock. */
FP_COLD static void report_bad_free(const struct pool *pool, uintptr_t data, fp_stack_id stack)
{
	struct complaint complaint = {
		.finding = { .detected = FP_DETECTED_FREE, .address = data, .error = stack }
	};

	complain(pool, data, &complaint);
	fp_api_unlock();
	complaint.finding.message = complaint.message;
	fp_record_finding(&complaint.finding);
}

bool fp_pool_free(struct fencepost_pool *handle, uintptr_t data, const struct fp_caller *caller)
{
	if (!data)
		return false;

	fp_stack_id stack = fp_stack_capture(caller);
	struct pool *pool = lock_pool(handle, caller);
	if (!pool)
		return false;

	struct object *object = object_of(pool, data);
	if (!object || !is_live(object)) {
		report_bad_free(pool, data, stack);
		return false;
	}
	retire(object, stack);
	fp_api_unlock();
	return true;
}

bool fp_pool_ignore(uintptr_t data)
{
	fp_api_lock();
	struct object *object = newest_at(data);
	bool found = object && is_live(object) && !lost_its_host(object);
	if (found)
		object->record.type = FP_TYPE_IGNORE;
	fp_api_unlock();
	return found;
}

bool fp_pool_describe(uintptr_t data, char *text, size_t size, struct fp_block_record *record)
{
	fp_api_lock();
	const struct object *object = newest_at(data);
	bool found = object && !lost_its_host(object);
	if (found) {
		name_object(object, text, size);
		*record = object->record;
	}
	fp_api_unlock();
	return found;
}

void fp_pool_each(fp_pool_visitor *visit, void *context)
{
	for (struct pool *pool = LIST_FIRST(&pool_list); pool; pool = LIST_NEXT(pool, peers))
		for (struct object *object = TAILQ_FIRST(&pool->live); object;
		     object = TAILQ_NEXT(object, peers))
			if (!lost_its_host(object))
				visit(object->row.key, object->size, &object->record, context);
}
