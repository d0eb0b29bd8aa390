/* large.h - blocks that have a run of pages to themselves, but no guard page.
 *
 * Freed ones wait in a queue that all threads share.
 */
#ifndef FP_HEAP_LARGE_H
#define FP_HEAP_LARGE_H

#include "lib/base/ranges.h"
#include "lib/heap/request.h"
#include "lib/pages/arena.h"

/* Finds the request a place, whose record is BUSY. False if memory has run out. */
bool fp_large_take(const struct fp_request *request, struct fp_block *block);
/* Takes over a block that is FREED and filled. */
void fp_large_put(struct fp_run *run);
/* The program locks memory. From now on a block is unlocked as it is freed, as when glibc unmaps
 * one, or the queue would use up RLIMIT_MEMLOCK. */
void fp_large_expect_locks(void);
/* Empties the queue. */
void fp_large_flush(void);

/* Publishes run as holding one block of size bytes at data, within slot. Its record is BUSY. */
struct fp_block fp_run_publish_block(struct fp_run *run, struct fp_range slot, uintptr_t data,
				     size_t size, bool guarded);

void fp_large_lock(void);
void fp_large_unlock(void);

#endif
