/* span.h - the page map, which leads from any address to its span.
 *
 * A span is a run of pages that holds the equal slots of a slab, or a single block.
 * Lookups take no lock, accept any address and are signal-safe.
 */
#ifndef FP_PAGES_SPAN_H
#define FP_PAGES_SPAN_H

#include "lib/arch/x86_64/page.h"
#include "lib/base/base.h"

struct fp_block_record;

enum fp_span_kind { FP_SPAN_FREE, FP_SPAN_SLAB, FP_SPAN_SINGLE };

/* For lookups: slot i starts at first + i * slot_size, and i = offset * reciprocal >> 40. */
struct fp_span {
	uintptr_t first;
	uint64_t reciprocal; /* 0 unless it is a slab */
	struct fp_block_record *records;
	size_t slot_size;
	uint32_t slots; /* 0 in a free span */
	uint8_t kind, size_class;
	bool guarded;
	uintptr_t data; /* of a single block */
	size_t size;	/* of a single block */
};

#define FP_RECIPROCAL_SHIFT 40

/* The radix map: spans start and end on unit boundaries. */
#define FP_UNIT_SHIFT 14
#define FP_LEAF_SHIFT 32
#define FP_UNIT ((size_t)1 << FP_UNIT_SHIFT)
#define FP_LEAF_UNITS ((size_t)1 << (FP_LEAF_SHIFT - FP_UNIT_SHIFT))
#define FP_LEAVES ((size_t)1 << (FP_ADDRESS_BITS - FP_LEAF_SHIFT))
extern FP_HIDDEN struct fp_span **fp_span_map[FP_LEAVES];

/* NULL outside the heap. */
FP_INLINE struct fp_span *fp_span_at(uintptr_t address)
{
	if (address >> FP_ADDRESS_BITS)
		return NULL;

	struct fp_span **leaf = fp_span_map[address >> FP_LEAF_SHIFT];
	return leaf ? leaf[(address >> FP_UNIT_SHIFT) % FP_LEAF_UNITS] : NULL;
}

/* The slot that holds address, which is in span. In a slab's unused tail it is span->slots. */
FP_INLINE size_t fp_span_index(const struct fp_span *span, uintptr_t address)
{
	return (address - span->first) * span->reciprocal >> FP_RECIPROCAL_SHIFT;
}

/* Calls visit for each span in use, in order of address. The caller keeps the spans still, by
 * holding the arena lock or by having stopped the other threads under it. */
void fp_span_each(void (*visit)(struct fp_span *span, void *context), void *context);

#endif
