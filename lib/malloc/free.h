/* free.h - the general path of free, which takes any pointer. */
#ifndef FP_MALLOC_FREE_H
#define FP_MALLOC_FREE_H

#include "lib/detect/misuse/misuse.h"
#include "lib/heap/thread.h"

/* As fp_free_sized(). Captures the stack if release has none yet. */
void fp_free_general(struct fp_release *release, const struct fp_caller *caller);

/* The stages of that before fp_heap_put(), for realloc. */

/* Reports what is wrong with the call, and says whether there is a live block to free. */
bool fp_free_resolve(const struct fp_release *release, struct fp_block *block);
/* As fp_heap_claim(), but first reports damage to the block, and afterwards a lost race. */
bool fp_free_begin(struct fp_thread *thread, const struct fp_block *block, size_t kept,
		   fp_stack_id stack);

#endif
