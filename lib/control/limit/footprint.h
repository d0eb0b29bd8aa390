/* footprint.h - how much of the address space is ours, and how much the program would use natively.
 *
 * Measuring takes the arena lock, and time in proportion to the heap.
 */
#ifndef FP_CONTROL_LIMIT_FOOTPRINT_H
#define FP_CONTROL_LIMIT_FOOTPRINT_H

#include "lib/base/ranges.h"
#include "lib/container/vector.h"

struct fp_footprint {
	size_t mapped;	 /* what we add to the process, our libraries included */
	size_t writable; /* the part of it that is data to the kernel */
};

/* Without what fp_memory_sparse_size() counts. */
struct fp_footprint fp_footprint_measure(void);

typedef FP_VECTOR(struct fp_range) fp_range_list;

/* Fills an empty list with our mappings and our library, in order of address. The caller frees it.
 */
void fp_footprint_list(fp_range_list *list);

#endif
