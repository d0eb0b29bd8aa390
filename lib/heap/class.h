/* class.h - the slot sizes of slabs.
 *
 * Slots grow by 16 bytes up to FP_TINY_SLOT, then by an eighth of a doubling. A block takes the
 * smallest slot that holds its header, its data and a rear fence of FP_MIN_FENCE bytes.
 */
#ifndef FP_HEAP_CLASS_H
#define FP_HEAP_CLASS_H

#include "lib/finding/usage.h"
#include "lib/heap/block.h"

#define FP_MIN_FENCE ((size_t)8)
#define FP_OVERHEAD (FP_HEADER_SIZE + FP_MIN_FENCE)
#define FP_SMALLEST_SLOT ((size_t)48)
#define FP_TINY_SHIFT 9
#define FP_TINY_SLOT ((size_t)1 << FP_TINY_SHIFT)
#define FP_LARGEST_SHIFT 16
#define FP_STEP_BITS 3
#define FP_STEPS (1U << FP_STEP_BITS)

#define FP_TINY_CLASSES ((unsigned)((FP_TINY_SLOT - FP_SMALLEST_SLOT) / FP_MIN_ALIGN + 1))
#define FP_CLASSES (FP_TINY_CLASSES + (FP_LARGEST_SHIFT - FP_TINY_SHIFT) * FP_STEPS)
/* The largest requests for a tiny class, and for a slab at all. */
#define FP_TINY_SIZE (FP_TINY_SLOT - FP_OVERHEAD)
#define FP_SLAB_SIZE (((size_t)1 << FP_LARGEST_SHIFT) - FP_OVERHEAD)

static_assert(FP_USAGE_CLASSES == FP_CLASSES + 1, "statistics have a row for each class");
static_assert(FP_SLAB_SIZE <= UINT16_MAX, "a record holds the size of any block in a slab");

/* size is at most FP_TINY_SIZE. */
FP_INLINE size_t fp_tiny_slot(size_t size)
{
	return fp_align_up(size + FP_OVERHEAD, FP_MIN_ALIGN);
}

/* FP_CLASSES for a size that no slab takes. */
FP_INLINE unsigned fp_class_of(size_t size)
{
	if (size <= FP_TINY_SIZE)
		return (unsigned)((fp_tiny_slot(size) - FP_SMALLEST_SLOT) / FP_MIN_ALIGN);
	if (size > FP_SLAB_SIZE)
		return FP_CLASSES;

	size_t last = size + FP_OVERHEAD - 1;
	unsigned shift = fp_log2(last);
	return FP_TINY_CLASSES + (shift - FP_TINY_SHIFT) * FP_STEPS +
	       (unsigned)(last >> (shift - FP_STEP_BITS)) % FP_STEPS;
}

static inline size_t fp_class_slot(unsigned size_class)
{
	if (size_class < FP_TINY_CLASSES)
		return FP_SMALLEST_SLOT + size_class * FP_MIN_ALIGN;

	unsigned coarse = size_class - FP_TINY_CLASSES;
	return (size_t)(FP_STEPS + 1 + coarse % FP_STEPS)
	       << (FP_TINY_SHIFT - FP_STEP_BITS + coarse / FP_STEPS);
}

#endif
