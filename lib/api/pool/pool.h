/* pool.h - the objects of the program's own allocators, whichever interface announces them.
 *
 * Nothing here changes an object's bytes: pools keep their free lists in them. A pool of NULL,
 * which is what a failed creation gives, is accepted and does nothing.
 */
#ifndef FP_API_POOL_H
#define FP_API_POOL_H

#include "lib/base/ranges.h"
#include "lib/leak/leak.h"

/* Not an address, and never given out twice, so a stale handle is known for one. */
struct fencepost_pool;

/* What a pool says of an object besides its place. */
struct fp_pool_layout {
	size_t red_zone; /* forbidden bytes on either side */
	bool zeroed;
};

struct fp_pool_traits {
	/* It allows itself what it touches of its forbidden bytes, as Valgrind makes it. The
	 * accesses of other pools are told from the program's by guesswork: see own_access.c. */
	bool explicit_access;
	struct fp_pool_layout layout;
	struct fencepost_pool *inner; /* whose objects go with the one that holds them; or NULL */
};

/* creator is an address in the function that asks, or 0. */
struct fencepost_pool *fp_pool_create(const char *name, const struct fp_pool_traits *traits,
				      uintptr_t creator);
/* Forgets the pool's objects, and returns how many of them were live. */
size_t fp_pool_destroy(struct fencepost_pool *handle, const struct fp_caller *caller);

/* These take constant time, and return false after a finding or without memory. A layout of NULL is
 * the pool's. */
bool fp_pool_alloc(struct fencepost_pool *handle, struct fp_range object,
		   const struct fp_pool_layout *layout, const struct fp_caller *caller);
bool fp_pool_free(struct fencepost_pool *handle, uintptr_t data, const struct fp_caller *caller);
/* The object that is now, ends at end instead. */
bool fp_pool_resize(struct fencepost_pool *handle, struct fp_range now, uintptr_t end,
		    const struct fp_caller *caller);
/* The object at data has another place, and the pool has seen to what is forbidden. */
bool fp_pool_move(struct fencepost_pool *handle, uintptr_t data, struct fp_range place,
		  const struct fp_caller *caller);

/* Frees the objects outside kept, and cuts those that are partly so. */
void fp_pool_trim(struct fencepost_pool *handle, struct fp_range kept,
		  const struct fp_caller *caller);

/* Exempts the live object that starts at data from leak checks. False if there is none. */
bool fp_pool_ignore(uintptr_t data);

/* Is it a heap block with a live object of a pool that has explicit access? Valgrind reports only
 * the objects when such a block is lost. */
bool fp_pool_is_superblock(uintptr_t data, uint64_t request);

/* If an object starts at data, appends "a 24-byte object of pool ..." and copies its record. */
bool fp_pool_describe(uintptr_t data, char *text, size_t size, struct fp_block_record *record);

/* Visits every live object. The caller holds fp_api_lock(). */
void fp_pool_each(fp_pool_visitor *visit, void *context);

#endif
