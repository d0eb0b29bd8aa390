/* alloc.h - the general path of allocation, which takes any request. */
#ifndef FP_HEAP_ALLOC_H
#define FP_HEAP_ALLOC_H

#include "lib/heap/request.h"

/* As fp_malloc(). Captures the request's stack if it has none yet. */
void *fp_alloc_general(struct fp_request *request, const struct fp_caller *caller);

/* The stages of that, for realloc. */

/* False if the request is to fail. */
bool fp_alloc_admit(struct fp_thread *thread, struct fp_request *request,
		    const struct fp_caller *caller);
/* Finds it a place, whose record is BUSY. False if memory has run out. */
bool fp_alloc_take(struct fp_thread *thread, const struct fp_request *request,
		   struct fp_block *block);
/* Writes the record, still BUSY, and fills the data from an offset on. */
void fp_alloc_furnish(struct fp_thread *thread, const struct fp_request *request,
		      const struct fp_block *block, size_t offset);
/* Once the header and the fences are written too: makes the block LIVE. */
void *fp_alloc_finish(const struct fp_block *block);

/* Gives a new block's record its status. A leak scan may stop this thread anywhere: from here on,
 * the returned pointer is in one of its registers. */
FP_INLINE void *fp_alloc_commit(struct fp_block_record *record, uint64_t status, uintptr_t data)
{
	__asm__ volatile("" : "+r"(data) : : "memory");
	record->status = status;
	return (void *)data;
}

#endif
