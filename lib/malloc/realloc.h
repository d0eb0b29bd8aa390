/* realloc.h - the general path of realloc. A block moves, so that stale pointers to it show. */
#ifndef FP_MALLOC_REALLOC_H
#define FP_MALLOC_REALLOC_H

#include "lib/arch/x86_64/caller.h"

#include "lib/stack/stack.h"

/* As fp_realloc(). stack is caller's, or 0 if it is not yet captured. */
void *fp_realloc_general(void *pointer, size_t size, fp_stack_id stack,
			 const struct fp_caller *caller);

#endif
