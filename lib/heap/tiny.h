/* tiny.h - the layout of layout.h for the tiny classes, with few branches.
 *
 * A slot is covered in strides of FP_SMALLEST_SLOT bytes, the last of which overlaps the one
 * before.
 */
#ifndef FP_HEAP_TINY_H
#define FP_HEAP_TINY_H

#include "lib/heap/class.h"
#include "lib/heap/layout.h"

typedef uint64_t fp_simd __attribute__((vector_size(16), may_alias));

#define FP_STRIDE FP_SMALLEST_SLOT
static_assert(FP_STRIDE == 3 * sizeof(fp_simd), "a stride is three vectors");

FP_INLINE fp_simd fp_stride_difference(uintptr_t start, fp_simd fill)
{
	const fp_simd *v = (const fp_simd *)start;

	return (v[0] ^ fill) | (v[1] ^ fill) | (v[2] ^ fill);
}

FP_INLINE void fp_stride_fill(uintptr_t start, fp_simd fill)
{
	fp_simd *v = (fp_simd *)start;

	v[0] = v[1] = v[2] = fill;
}

FP_INLINE bool fp_tiny_is_freed(uintptr_t slot, size_t slot_size)
{
	const fp_simd fill = { FP_REPEAT(FP_FILL_FREED), FP_REPEAT(FP_FILL_FREED) };
	uintptr_t last = slot + slot_size - FP_STRIDE;
	fp_simd difference = fp_stride_difference(slot, fill) | fp_stride_difference(last, fill);

	for (slot += FP_STRIDE; slot < last; slot += FP_STRIDE)
		difference |= fp_stride_difference(slot, fill);
	return !(difference[0] | difference[1]);
}

FP_INLINE void fp_tiny_fill(uintptr_t slot, size_t slot_size, uint8_t byte)
{
	const fp_simd fill = { FP_REPEAT(byte), FP_REPEAT(byte) };
	uintptr_t last = slot + slot_size - FP_STRIDE;

	fp_stride_fill(slot, fill);
	fp_stride_fill(last, fill);
	for (slot += FP_STRIDE; slot < last; slot += FP_STRIDE) {
		fp_stride_fill(slot, fill);
		FP_COMPILER_BARRIER(); /* or the loop becomes a call to memset */
	}
}

/* The rear fence of a block in its own class is 8 to 23 bytes long: three words cover it. */
struct fp_tiny_fence {
	fp_unaligned_64 *first, *middle, *last;
};

FP_INLINE struct fp_tiny_fence fp_tiny_fence(uintptr_t slot, size_t size)
{
	uintptr_t first = slot + FP_HEADER_SIZE + size;
	uintptr_t last = slot + fp_tiny_slot(size) - sizeof(uint64_t);

	return (struct fp_tiny_fence){ (fp_unaligned_64 *)first,
				       (fp_unaligned_64 *)((first + last) / 2),
				       (fp_unaligned_64 *)last };
}

/* Is this a block without alignment or spare room, to which the calls below apply? */
FP_INLINE bool fp_tiny_fits(struct fp_block_record record, size_t slot_size)
{
	return !record.align_shift && fp_tiny_slot(record.size) == slot_size;
}

FP_INLINE void fp_tiny_write_fences(uintptr_t slot, struct fp_block_record record, size_t size)
{
	struct fp_tiny_fence fence = fp_tiny_fence(slot, size);

	*(struct fp_header *)slot = fp_header_for(record, size);
	*fence.first = *fence.middle = *fence.last = FP_REPEAT(FP_FILL_FENCE);
}

FP_INLINE bool fp_tiny_is_intact(uintptr_t slot, struct fp_block_record record)
{
	const uint64_t fill = FP_REPEAT(FP_FILL_FENCE);
	struct fp_tiny_fence fence = fp_tiny_fence(slot, record.size);

	return fp_header_matches(slot + FP_HEADER_SIZE, record, record.size) &&
	       !((*fence.first ^ fill) | (*fence.middle ^ fill) | (*fence.last ^ fill));
}

#endif
