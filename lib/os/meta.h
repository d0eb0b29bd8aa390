/* meta.h - the allocator of fencepost's own objects. Context: as memory.h. */
#ifndef FP_OS_META_H
#define FP_OS_META_H

#include "lib/base/base.h"

/* Larger objects have a mapping of their own. */
#define FP_META_LARGEST_CUT (512 * FP_KIB)

/* Zeroed objects of any size, aligned to 64 bytes if they are that large; NULL when out of memory.
 */
void *fp_meta_alloc(size_t size);
void fp_meta_free(void *object, size_t size);

/* Bracket fork and the stopping of threads. They include the lock of memory.h, and are the
 * innermost. */
void fp_meta_lock(void);
void fp_meta_unlock(void);

#endif
