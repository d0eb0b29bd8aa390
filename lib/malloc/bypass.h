/* bypass.h - hand a process that is not checked to the allocator that it would have had.
 *
 * The few blocks that it got from us before that stay where they are.
 */
#ifndef FP_MALLOC_BYPASS_H
#define FP_MALLOC_BYPASS_H

#include "lib/heap/request.h"

/* For use after fp_malloc_disable(). */
void *fp_bypass_alloc(const struct fp_request *request);
void *fp_bypass_realloc(void *pointer, size_t size);
void fp_bypass_free(void *pointer);

#endif
