/* layout.h - the bytes that the heap writes into a slot, and expects to find there later.
 *
 * A live block has a header and fences. A freed slot of a slab is all freed fill, and a freed large
 * block is so up to FP_FILLED. A block that lies against a guard page may lack the header or a
 * fence on that side.
 */
#ifndef FP_HEAP_LAYOUT_H
#define FP_HEAP_LAYOUT_H

#include "lib/base/ranges.h"
#include "lib/finding/kind.h"
#include "lib/heap/block.h"

/* Only so much of a block is filled, so that a sparse one stays sparse. */
#define FP_FILLED (128 * FP_KIB)

/* The last page's worth of a new block is filled too: a loop that stops short leaves the end unset.
 * This is as much of that as lies past the first filled part, which begins at offset. */
static inline struct fp_range fp_block_filled_tail(const struct fp_block *block, size_t offset)
{
	size_t size = FP_MIN(block->size - FP_MIN(offset + FP_FILLED, block->size), FP_PAGE);

	return (struct fp_range){ block->data + block->size - size, block->data + block->size };
}

/* For people with a debugger. The heap itself only compares it with the record. */
struct fp_header {
	uint64_t size;
	uint64_t request;
	uint32_t stack;
	uint32_t type;
	uint64_t no_mans_land;
} __attribute__((packed, may_alias));
static_assert(sizeof(struct fp_header) == FP_HEADER_SIZE, "the header fills its place");

FP_INLINE struct fp_header fp_header_for(struct fp_block_record record, size_t size)
{
	return (struct fp_header){ size, record.request, record.alloc_stack, record.type,
				   FP_REPEAT(FP_FILL_FENCE) };
}

FP_INLINE bool fp_header_matches(uintptr_t data, struct fp_block_record record, size_t size)
{
	const struct fp_header *found = (const struct fp_header *)data - 1;
	struct fp_header wanted = fp_header_for(record, size);

	return !((found->size ^ wanted.size) | (found->request ^ wanted.request) |
		 (found->stack ^ wanted.stack) | (found->type ^ wanted.type) |
		 (found->no_mans_land ^ wanted.no_mans_land));
}

/* The whole slot; of a single block, up to the page in which its fence ends. */
struct fp_range fp_block_extent(const struct fp_block *block);
/* What holds the freed fill once the block is freed. */
struct fp_range fp_block_freed_extent(const struct fp_block *block);

/* From the first to the last byte of range that is not fill; start is 0 if there is none. */
struct fp_range fp_bytes_unlike(struct fp_range range, uint8_t fill);
void fp_bytes_fill(struct fp_range range, uint8_t fill);

/* The same for what lies before and after a live block's data. */
struct fp_range fp_block_front_damage(const struct fp_block *block);
struct fp_range fp_block_rear_damage(const struct fp_block *block);

/* What belongs at an address in a block's extent, other than in a live block's data. */
uint8_t fp_block_expected_byte(const struct fp_block *block, uintptr_t address);
/* Bit i is set if byte i of range, a damaged one, is as it should be. 0 unless all of range
 * is in the block's extent: other slots may have been mended already. */
uint64_t fp_block_intact_bytes(const struct fp_block *block, struct fp_range range);

void fp_block_write_header(const struct fp_block *block);
/* Writes the header and both fences. */
void fp_block_write_fences(const struct fp_block *block);

/* Changes a live block's type, in its record and its header. */
void fp_block_set_type(const struct fp_block *block, enum fp_block_type type);

#endif
