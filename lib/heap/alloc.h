/* alloc.h - the general path of allocation, which takes any request. */
#ifndef FP_HEAP_ALLOC_H
#define FP_HEAP_ALLOC_H

#include "lib/heap/request.h"

/* As fp_heap_alloc(). Captures the request's stack if it has none yet. */
void *fp_alloc_general(struct fp_request *request, const struct fp_caller *caller);

/* The stages of that, for realloc. The first is false if the request is to fail, and the second
 * NULL if memory has run out. */
bool fp_alloc_admit(struct fp_thread *thread, struct fp_request *request,
		    const struct fp_caller *caller);
void *fp_alloc_place(struct fp_thread *thread, const struct fp_request *request);

/* What the record of a block for request holds, except that it is BUSY. */
struct fp_block_record fp_alloc_record(const struct fp_thread *thread,
				       const struct fp_request *request);

/* Gives the block its first contents, from an offset on. */
void fp_alloc_fill(const struct fp_request *request, const struct fp_block *block, size_t offset);

/* Gives a new block's record its status. A leak scan may stop this thread anywhere: from here on,
 * the returned pointer is in one of its registers. */
FP_INLINE void *fp_alloc_commit(struct fp_block_record *record, uint64_t status, uintptr_t data)
{
	__asm__ volatile("" : "+r"(data) : : "memory");
	record->status = status;
	return (void *)data;
}

#endif
