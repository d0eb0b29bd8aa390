/* alloc.h - the general path of malloc, which takes any request. */
#ifndef FP_MALLOC_ALLOC_H
#define FP_MALLOC_ALLOC_H

#include "lib/heap/block.h"
#include "lib/heap/request.h"

/* As fp_malloc(). Captures the request's stack if it has none yet. */
void *fp_alloc_general(struct fp_request *request, const struct fp_caller *caller);

/* The stages of that before fp_heap_finish(), for realloc. */

/* False if the request is to fail. */
bool fp_alloc_admit(struct fp_thread *thread, struct fp_request *request,
		    const struct fp_caller *caller);
/* As fp_heap_take(), with the plan that sampling makes, and a second try at a memory limit. */
bool fp_alloc_take(struct fp_thread *thread, const struct fp_request *request,
		   struct fp_block *block);

#endif
