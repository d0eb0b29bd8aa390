/* The requests that announce pools and their objects. */
#include "lib/interop/valgrind/request.h"

#include "lib/api/lock.h"
#include "lib/api/pool/pool.h"
#include "lib/container/map.h"
#include "lib/detect/misuse/misuse.h"
#include "lib/interop/valgrind/codes.h"

#include <stdatomic.h>

enum { AUTO_FREE = 1 };

/* From the address by which the program knows a pool to its handle. Under fp_api_lock(). */
static struct fp_map anchors;

static uint64_t key_of(uintptr_t anchor)
{
	return anchor ? anchor : UINT64_MAX;
}

static struct fencepost_pool *find(uintptr_t anchor)
{
	fp_api_lock();
	uint64_t handle = fp_map_get(&anchors, key_of(anchor));
	fp_api_unlock();
	return (struct fencepost_pool *)handle;
}

/* Returns the pool that the anchor had. */
static struct fencepost_pool *bind(uintptr_t anchor, struct fencepost_pool *pool)
{
	fp_api_lock();
	uint64_t previous = fp_map_get(&anchors, key_of(anchor));
	if (pool)
		fp_map_set(&anchors, key_of(anchor), (uintptr_t)pool);
	else if (previous)
		fp_map_remove(&anchors, key_of(anchor));
	fp_api_unlock();
	return (struct fencepost_pool *)previous;
}

static struct fencepost_pool *pool_of(const struct fp_client_request *request)
{
	struct fencepost_pool *pool = find(request->arguments[0]);

	if (!pool)
		fp_misuse_bad_argument("use of a pool that was destroyed or never created",
				       &request->caller);
	return pool;
}

/* The one pool of all the blocks that are announced without one. */
static struct fencepost_pool *malloc_like(void)
{
	static struct fencepost_pool *_Atomic pool;
	struct fencepost_pool *first = pool;

	if (first)
		return first;

	struct fencepost_pool *own = fp_pool_create(
		"MALLOCLIKE", &(struct fp_pool_traits){ .explicit_access = true }, 0);
	return atomic_compare_exchange_strong(&pool, &first, own) ? own : first;
}

static void create(const struct fp_client_request *request)
{
	const uintptr_t *argument = request->arguments;
	struct fp_pool_traits traits = { .explicit_access = true,
					 .layout = { argument[1], argument[2] != 0 },
					 .inner = argument[3] & AUTO_FREE ? malloc_like() : NULL };

	fp_pool_destroy(bind(argument[0], fp_pool_create(NULL, &traits, 0)), &request->caller);
}

static struct fp_range place(uintptr_t start, size_t size)
{
	return (struct fp_range){ start, start + size };
}

bool fp_client_request_serve_pools(struct fp_client_request *request)
{
	const struct fp_caller *caller = &request->caller;
	const uintptr_t *argument = request->arguments;

	switch (request->code) {
	case FP_REQUEST_MALLOCLIKE_BLOCK:
		fp_pool_alloc(malloc_like(), place(argument[0], argument[1]),
			      &(struct fp_pool_layout){ argument[2], argument[3] != 0 }, caller);
		return true;
	case FP_REQUEST_FREELIKE_BLOCK:
		fp_pool_free(malloc_like(), argument[0], caller);
		return true;
	case FP_REQUEST_RESIZEINPLACE_BLOCK:
		fp_pool_resize(malloc_like(), place(argument[0], argument[1]),
			       argument[0] + argument[2], caller);
		return true;
	case FP_REQUEST_CREATE_MEMPOOL:
		create(request);
		return true;
	case FP_REQUEST_DESTROY_MEMPOOL:
		if (pool_of(request))
			fp_pool_destroy(bind(argument[0], NULL), caller);
		return true;
	case FP_REQUEST_MEMPOOL_ALLOC:
		fp_pool_alloc(pool_of(request), place(argument[1], argument[2]), NULL, caller);
		return true;
	case FP_REQUEST_MEMPOOL_FREE:
		fp_pool_free(pool_of(request), argument[1], caller);
		return true;
	case FP_REQUEST_MEMPOOL_TRIM:
		fp_pool_trim(pool_of(request), place(argument[1], argument[2]), caller);
		return true;
	case FP_REQUEST_MOVE_MEMPOOL:
		if (pool_of(request))
			fp_pool_destroy(bind(argument[1], bind(argument[0], NULL)), caller);
		return true;
	case FP_REQUEST_MEMPOOL_CHANGE:
		if (argument[2])
			fp_pool_move(pool_of(request), argument[1], place(argument[2], argument[3]),
				     caller);
		return true;
	case FP_REQUEST_MEMPOOL_EXISTS:
		request->result = find(argument[0]) != NULL;
		return true;
	default:
		return false;
	}
}
