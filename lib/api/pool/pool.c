#include "lib/api/pool/object.h"

#include "lib/api/ignore.h"
#include "lib/api/lock.h"
#include "lib/base/text.h"
#include "lib/detect/misuse/misuse.h"
#include "lib/heap/request.h"
#include "lib/record/wording.h"

#define MESSAGE_SIZE 256
#define LARGEST_RED_ZONE FP_MIB

/* A finding that is drawn up under the lock and recorded after it. */
struct complaint {
	struct fp_finding finding;
	char message[MESSAGE_SIZE];
};

static const struct fp_pool_source scan_source = { fp_api_lock, fp_api_unlock, fp_pool_each };

static void forbid(uintptr_t start, size_t size)
{
	fp_annotated_paint(fp_range_of(start, size), FP_SHADE_FORBIDDEN);
}

/* What lies where the object was may be someone else's by now. */
static void forbid_object(const struct fp_object *object)
{
	if (!fp_object_lost_its_host(object))
		forbid(object->row.key, object->size);
}

/* Once we cannot tell a pool's own accesses there, all must be allowed. */
static void forget(struct fp_object *object)
{
	if (!object->pool->traits.explicit_access && !fp_object_lost_its_host(object))
		fp_annotated_allow(fp_range_of(object->row.key, object->size + object->after));
	fp_object_remove(object);
}

static void retire(struct fp_object *object, fp_stack_id stack)
{
	struct fp_object *surplus = fp_object_retire(object, stack);

	forbid_object(object);
	if (surplus)
		forget(surplus);
}

static void retire_inner(const struct fp_object *outer, fp_stack_id stack)
{
	struct fp_pool *inner = fp_pools_find(outer->pool->traits.inner);

	for (struct fp_object *object = inner ? TAILQ_FIRST(&inner->live) : NULL, *next; object;
	     object = next) {
		next = TAILQ_NEXT(object, peers);
		if (fp_range_has(fp_object_range(outer), object->row.key))
			retire(object, stack);
	}
}

static void name_object(const struct fp_object *object, char *text, size_t size)
{
	fp_text_append(text, size, "%s %zu-byte object of pool %s", fp_word_article(object->size),
		       object->size, object->pool->name);
}

struct fencepost_pool *fp_pool_create(const char *name, const struct fp_pool_traits *traits,
				      uintptr_t creator)
{
	fp_leak_set_pools(&scan_source);
	fp_annotated_set_attributor(fp_pool_attribute);
	fp_api_lock();
	struct fp_pool *pool = fp_pools_add();
	uint64_t handle = pool ? pool->row.key : 0;
	if (pool) {
		pool->traits = *traits;
		if (name)
			fp_text_append(pool->name, sizeof(pool->name), "\"%.*s\"",
				       (int)(sizeof(pool->name) - sizeof("\"\"")), name);
		else
			fp_text_append(pool->name, sizeof(pool->name), "%lu", handle);
	}
	if (creator)
		fp_own_access_note_caller(creator, FP_ANNOUNCES_POOL);
	fp_api_unlock();
	return (struct fencepost_pool *)handle;
}

/* Takes the lock only if it returns a pool. */
static struct fp_pool *lock_pool(struct fencepost_pool *handle, const struct fp_caller *caller)
{
	if (!handle)
		return NULL;

	fp_api_lock();
	struct fp_pool *pool = fp_pools_find(handle);
	if (!pool) {
		fp_api_unlock();
		fp_misuse_bad_argument("use of a pool that was destroyed or never created", caller);
	}
	return pool;
}

size_t fp_pool_destroy(struct fencepost_pool *handle, const struct fp_caller *caller)
{
	struct fp_pool *pool = lock_pool(handle, caller);
	size_t live = 0;

	if (!pool)
		return 0;
	for (; !TAILQ_EMPTY(&pool->live); live++) {
		if (pool->traits.explicit_access)
			forbid_object(TAILQ_FIRST(&pool->live));
		forget(TAILQ_FIRST(&pool->live));
	}
	while (!TAILQ_EMPTY(&pool->freed))
		forget(TAILQ_FIRST(&pool->freed));
	fp_pools_remove(pool);
	fp_api_unlock();
	return live;
}

static void paint_new(struct fp_object *object, const struct fp_pool_layout *layout)
{
	struct fp_range place = fp_object_range(object);

	if (object->pool->traits.explicit_access) {
		fp_annotated_paint(place, layout->zeroed ? FP_SHADE_SET : FP_SHADE_UNSET);
		object->before = object->after =
			(uint32_t)FP_MIN(layout->red_zone, LARGEST_RED_ZONE);
	} else {
		/* Not unset: the pool may have written to it already. */
		fp_annotated_allow(place);
		object->after = (uint32_t)fp_own_access_spare_bytes(object);
	}
	forbid(place.start - object->before, object->before);
	forbid(place.end, object->after);
}

bool fp_pool_alloc(struct fencepost_pool *handle, struct fp_range place,
		   const struct fp_pool_layout *layout, const struct fp_caller *caller)
{
	if (!place.start)
		return false;
	if (place.end - place.start > PTRDIFF_MAX) {
		fp_misuse_bad_argument("pool object of negative size", caller);
		return false;
	}

	struct fp_block_record record = { .request = fp_request_take_number(),
					  .state = FP_STATE_LIVE,
					  .type = fp_ignore_type(),
					  .alloc_stack = fp_stack_capture(caller) };
	struct fp_pool *pool = lock_pool(handle, caller);
	if (!pool)
		return false;

	struct fp_object *object = fp_object_add(pool, place, record);
	if (object)
		paint_new(object, layout ? layout : &pool->traits.layout);
	if (!pool->traits.explicit_access)
		fp_own_access_note_caller(caller->pc - 1, FP_ANNOUNCES_ALLOC);
	fp_api_unlock();
	return object != NULL;
}

/* pool has no live object at data. One that another pool has is freed all the same, so that one
 * mistake does not also make a leak. */
static void complain(const struct fp_pool *pool, uintptr_t data, struct complaint *complaint)
{
	struct fp_finding *finding = &complaint->finding;
	struct fp_object *object = fp_object_newest_at(data);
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
	if (!fp_object_is_live(object)) {
		finding->kind = FP_KIND_DOUBLE_FREE;
		finding->free = object->record.other;
		fp_text_append(text, MESSAGE_SIZE, "second free of ");
	} else if (object->pool == pool) {
		finding->kind = FP_KIND_SIZE_MISMATCH;
		fp_text_append(text, MESSAGE_SIZE, "another size is stated for ");
	} else {
		finding->kind = FP_KIND_MISMATCHED_FREE;
		fp_text_append(text, MESSAGE_SIZE, "wrong pool: pool %s is given ", pool->name);
		retire(object, finding->error);
	}
	name_object(object, text, MESSAGE_SIZE);
}

/* The pool's live object at data, of that size unless it is FP_UNSTATED. Takes the lock only if it
 * returns one, and otherwise reports that. */
static struct fp_object *lock_object(struct fencepost_pool *handle, uintptr_t data, size_t size,
				     fp_stack_id stack, const struct fp_caller *caller)
{
	struct fp_pool *pool = data ? lock_pool(handle, caller) : NULL;
	if (!pool)
		return NULL;

	struct fp_object *object = fp_object_of(pool, data);
	if (object && fp_object_is_live(object) && (size == FP_UNSTATED || size == object->size))
		return object;

	struct complaint complaint = {
		.finding = { .detected = FP_DETECTED_FREE, .address = data, .error = stack }
	};
	complain(pool, data, &complaint);
	fp_api_unlock();
	complaint.finding.message = complaint.message;
	fp_record_finding(&complaint.finding);
	return NULL;
}

bool fp_pool_free(struct fencepost_pool *handle, uintptr_t data, const struct fp_caller *caller)
{
	fp_stack_id stack = fp_stack_capture(caller);
	struct fp_object *object = lock_object(handle, data, FP_UNSTATED, stack, caller);

	if (!object)
		return false;
	if (!object->pool->traits.explicit_access)
		fp_own_access_note_caller(caller->pc - 1, FP_ANNOUNCES_FREE);
	retire_inner(object, stack);
	retire(object, stack);
	fp_api_unlock();
	return true;
}

bool fp_pool_resize(struct fencepost_pool *handle, struct fp_range now, uintptr_t end,
		    const struct fp_caller *caller)
{
	struct fp_object *object = lock_object(handle, now.start, now.end - now.start,
					       fp_stack_capture(caller), caller);

	if (!object)
		return false;
	object->size = end - now.start;
	fp_annotated_paint((struct fp_range){ now.end, end }, FP_SHADE_UNSET);
	fp_annotated_paint((struct fp_range){ end, now.end }, FP_SHADE_FORBIDDEN);
	forbid(end, object->after);
	fp_api_unlock();
	return true;
}

static void relocate(struct fp_object *object, struct fp_range place)
{
	struct fp_pool *pool = object->pool;
	struct fp_block_record record = object->record;

	fp_object_remove(object);
	fp_object_add(pool, place, record);
}

bool fp_pool_move(struct fencepost_pool *handle, uintptr_t data, struct fp_range place,
		  const struct fp_caller *caller)
{
	struct fp_object *object =
		lock_object(handle, data, FP_UNSTATED, fp_stack_capture(caller), caller);

	if (!object)
		return false;
	relocate(object, place);
	fp_api_unlock();
	return true;
}

static void trim_object(struct fp_object *object, struct fp_range kept, fp_stack_id stack)
{
	struct fp_range place = fp_object_range(object);
	struct fp_range rest = { FP_MAX(place.start, kept.start), FP_MIN(place.end, kept.end) };
	const struct fp_object *rival = fp_object_of(object->pool, rest.start);

	/* Cut, it would take the place of one that it overlaps. */
	if ((rest.start >= rest.end && !fp_range_has(kept, place.start)) ||
	    (rival && rival != object && fp_object_is_live(rival))) {
		retire(object, stack);
	} else if (rest.end - rest.start < object->size) {
		forbid(place.start, rest.start - place.start);
		forbid(rest.end, place.end - rest.end);
		relocate(object, rest);
	}
}

void fp_pool_trim(struct fencepost_pool *handle, struct fp_range kept,
		  const struct fp_caller *caller)
{
	fp_stack_id stack = fp_stack_capture(caller);
	struct fp_pool *pool = lock_pool(handle, caller);

	if (!pool)
		return;
	/* From the newest back, so that one which is cut, and so queued anew, is not met again. */
	for (struct fp_object *object = TAILQ_LAST(&pool->live, fp_object_queue), *previous; object;
	     object = previous) {
		previous = TAILQ_PREV(object, fp_object_queue, peers);
		trim_object(object, kept, stack);
	}
	fp_api_unlock();
}

bool fp_pool_ignore(uintptr_t data)
{
	fp_api_lock();
	struct fp_object *object = fp_object_newest_at(data);
	bool found = object && fp_object_is_live(object) && !fp_object_lost_its_host(object);
	if (found)
		object->record.type = FP_TYPE_IGNORE;
	fp_api_unlock();
	return found;
}

bool fp_pool_describe(uintptr_t data, char *text, size_t size, struct fp_block_record *record)
{
	fp_api_lock();
	const struct fp_object *object = fp_object_newest_at(data);
	bool found = object && !fp_object_lost_its_host(object);
	if (found) {
		name_object(object, text, size);
		*record = object->record;
	}
	fp_api_unlock();
	return found;
}
