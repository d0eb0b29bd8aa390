/* scratch.h - short-lived memory that is there even when the program has used up the address
 * space, as one that tests its own error handling does. Context: as memory.h. */
#ifndef FP_OS_SCRATCH_H
#define FP_OS_SCRATCH_H

#include "lib/base/base.h"

/* As fp_meta_alloc() and fp_meta_free(), with a reserve to fall back on. */
void *fp_scratch_alloc(size_t size);
void fp_scratch_free(void *object, size_t size);

#endif
