/* usage.h - statistics. What the fast paths do not count is found by a walk over the records. */
#ifndef FP_HEAP_USAGE_H
#define FP_HEAP_USAGE_H

#include "lib/finding/usage.h"

void fp_heap_usage(struct fp_usage *usage);

/* Three of its figures, found without reading the records. */
struct fp_heap_sizes {
	uint64_t live_bytes, peak_bytes, heap_bytes;
};
struct fp_heap_sizes fp_heap_sizes(void);

#endif
