/* pool.h - the objects of the program's own allocators.
 *
 * Nothing here touches an object's bytes: pools keep their free lists in them. A pool of NULL,
 * which is what a failed creation gives, is accepted and does nothing.
 */
#ifndef FP_API_POOL_H
#define FP_API_POOL_H

#include "lib/leak/leak.h"

/* Not an address, and never given out twice, so a stale handle is known for one. */
struct fencepost_pool;

struct fencepost_pool *fp_pool_create(const char *name);
/* Forgets the pool's objects, and returns how many of them were live. */
size_t fp_pool_destroy(struct fencepost_pool *handle, const struct fp_caller *caller);

/* Both take constant time, and return false after a finding or without memory. */
bool fp_pool_alloc(struct fencepost_pool *handle, uintptr_t data, size_t size,
		   const struct fp_caller *caller);
bool fp_pool_free(struct fencepost_pool *handle, uintptr_t data, const struct fp_caller *caller);

/* Exempts the live object that starts at data from leak checks. False if there is none. */
bool fp_pool_ignore(uintptr_t data);

/* If an object starts at data, appends "a 24-byte object of pool ..." and copies its record. */
bool fp_pool_describe(uintptr_t data, char *text, size_t size, struct fp_block_record *record);

/* Visits every live object. The caller holds fp_api_lock(). */
void fp_pool_each(fp_pool_visitor *visit, void *context);

#endif
