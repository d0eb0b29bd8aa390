/* used.h - find the used parts of a vast range from smaps alone.
 *
 * That is slow and coarse, but gVisor has no pagemap, and its mincore() calls every page resident.
 * Context: as maps.h.
 */
#ifndef FP_PROCFS_USED_H
#define FP_PROCFS_USED_H

#include "lib/base/ranges.h"

/* Calls visit for parts of range that between them hold every page that is resident or swapped. */
void fp_used_each(struct fp_range range, void (*visit)(struct fp_range part, void *context),
		  void *context);

#endif
