/* object.h - the tables of pools and objects. Private to this folder; all needs fp_api_lock().
 *
 *   object.c      keeps the tables
 *   pool.c        carries out what the program announces, and paints the shadow to match
 *   attribute.c   finds the object that a forbidden byte belongs to
 *   own_access.c  tells a pool's work on its free lists and headers from the program's errors
 */
#ifndef FP_API_POOL_OBJECT_H
#define FP_API_POOL_OBJECT_H

#include "lib/api/pool/pool.h"
#include "lib/container/table.h"
#include "lib/detect/annotated.h"

#include <sys/queue.h>

#define FP_POOL_NAME_SIZE 64

/* Keyed by address. Each pool has at most one object at an address, live or freed. */
struct fp_object {
	struct fp_row row;
	TAILQ_ENTRY(fp_object) peers;
	struct fp_pool *pool;
	size_t size;
	uint32_t before, after; /* how many bytes we have forbidden on either side */
	uint64_t host;		/* the request number of the heap block that it lies in, or 0 */
	struct fp_block_record record;
};

TAILQ_HEAD(fp_object_queue, fp_object);

/* Keyed by handle. */
struct fp_pool {
	struct fp_row row;
	LIST_ENTRY(fp_pool) peers;
	struct fp_object_queue live, freed; /* oldest first */
	size_t freed_count;
	struct fp_pool_traits traits;
	struct fp_range bounds; /* of all the objects that it has had */
	size_t link_size;	/* of a link in its free list, if it was seen to be no pointer */
	char name[FP_POOL_NAME_SIZE];
};

static inline bool fp_object_is_live(const struct fp_object *object)
{
	return object->record.state == FP_STATE_LIVE;
}

static inline struct fp_range fp_object_range(const struct fp_object *object)
{
	return fp_range_of(object->row.key, object->size);
}

/* object.c */

/* NULL without memory. */
struct fp_pool *fp_pools_add(void);
struct fp_pool *fp_pools_find(const struct fencepost_pool *handle);
/* The pool has no objects. */
void fp_pools_remove(struct fp_pool *pool);

/* Adds a live object, in place of any that the pool has there. NULL without memory. */
struct fp_object *fp_object_add(struct fp_pool *pool, struct fp_range place,
				struct fp_block_record record);
struct fp_object *fp_object_of(const struct fp_pool *pool, uintptr_t data);
/* Pools share an address when one is carved from the other, or follows it in the same memory. */
struct fp_object *fp_object_newest_at(uintptr_t data);
/* Visits live and freed ones. */
void fp_objects_each(void (*visit)(struct fp_object *object, void *context), void *context);
/* An arena may be freed whole, without a word about the objects in it. */
bool fp_object_lost_its_host(const struct fp_object *object);
/* Makes it freed. Returns the pool's oldest freed object if there are too many, else NULL. */
struct fp_object *fp_object_retire(struct fp_object *object, fp_stack_id stack);
void fp_object_remove(struct fp_object *object);

/* attribute.c */

/* Takes the lock itself. */
fp_attributor fp_pool_attribute;

/* own_access.c */

enum fp_announcement { FP_ANNOUNCES_POOL = 1, FP_ANNOUNCES_ALLOC = 2, FP_ANNOUNCES_FREE = 4 };

void fp_own_access_note_caller(uintptr_t pc, enum fp_announcement what);
/* How many bytes after a new object seem to be nobody's. */
size_t fp_own_access_spare_bytes(const struct fp_object *object);
/* Is it the pool that makes this access, in or next to object? */
bool fp_own_access_is(const struct fp_finding *access, struct fp_object *object);

#endif
