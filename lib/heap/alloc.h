/* alloc.h - place a block of any kind: in a slab, in pages of its own, or against a guard page. */
#ifndef FP_HEAP_ALLOC_H
#define FP_HEAP_ALLOC_H

#include "lib/heap/block.h"
#include "lib/heap/guarded/guarded.h"

/* Finds a numbered request a place, whose record is BUSY. plan is NULL for no guard page; without
 * one to spare, the block goes unguarded. False if memory has run out. */
bool fp_heap_take(struct fp_thread *thread, const struct fp_request *request,
		  const struct fp_guard_plan *plan, struct fp_block *block);
/* Makes that a live block, and fills all but the first kept bytes. */
void *fp_heap_finish(struct fp_thread *thread, const struct fp_request *request,
		     const struct fp_block *block, size_t kept);

/* Would a live block of this size fit its place, and use at least half of it? */
bool fp_heap_can_resize(const struct fp_block *block, size_t size);
/* Resizes it there. Only the bytes that change are written, so that small steps stay cheap. */
void *fp_heap_resize(struct fp_thread *thread, const struct fp_request *request,
		     struct fp_block *block);

#endif
