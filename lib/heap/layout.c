#include "lib/heap/layout.h"

#include "lib/arch/x86_64/order.h"
#include "lib/arch/x86_64/page.h"
#include "lib/heap/class.h"

#include <string.h>

struct fp_range fp_block_extent(const struct fp_block *block)
{
	const struct fp_span *span = block->span;
	uintptr_t start = span->first + (size_t)(block->record - span->records) * span->slot_size;
	uintptr_t end = start + span->slot_size;

	if (span->kind == FP_SPAN_SINGLE)
		end = FP_MIN(end, fp_align_up(block->data + block->size + FP_MIN_FENCE, FP_PAGE));
	return (struct fp_range){ start, end };
}

struct fp_range fp_block_freed_extent(const struct fp_block *block)
{
	struct fp_range extent = fp_block_extent(block);

	extent.end = FP_MIN(extent.end, block->data + FP_FILLED);
	return extent;
}

struct fp_range fp_bytes_unlike(struct fp_range range, uint8_t fill)
{
	const uint8_t *first = (const uint8_t *)range.start;
	const uint8_t *last = (const uint8_t *)range.end - 1;

	/* Comparing the range with itself, one byte on, runs at the speed of glibc's memcmp. */
	if (range.start == range.end ||
	    (*first == fill && memcmp(first, first + 1, (size_t)(last - first)) == 0))
		return (struct fp_range){ 0 };
	while (first < last && *first == fill)
		first++;
	while (last > first && *last == fill)
		last--;
	return (struct fp_range){ (uintptr_t)first, (uintptr_t)last + 1 };
}

void fp_bytes_fill(struct fp_range range, uint8_t fill)
{
	memset((void *)range.start, fill, range.end - range.start);
}

/* Where the header starts; at the data if there is no room for one. */
static uintptr_t header_of(const struct fp_block *block)
{
	return block->data - block->span->first >= FP_HEADER_SIZE ? block->data - FP_HEADER_SIZE
								  : block->data;
}

struct fp_range fp_block_front_damage(const struct fp_block *block)
{
	uintptr_t header = header_of(block);
	struct fp_range damage = fp_bytes_unlike(
		(struct fp_range){ fp_block_extent(block).start, header }, FP_FILL_FENCE);

	if (header == block->data || fp_header_matches(block->data, *block->record, block->size))
		return damage;

	struct fp_header wanted = fp_header_for(*block->record, block->size);
	for (size_t i = 0; i < sizeof(wanted); i++) {
		if (((const uint8_t *)header)[i] != ((const uint8_t *)&wanted)[i])
			damage = (struct fp_range){ damage.start ? damage.start : header + i,
						    header + i + 1 };
	}
	return damage;
}

struct fp_range fp_block_rear_damage(const struct fp_block *block)
{
	struct fp_range fence = { block->data + block->size, fp_block_extent(block).end };

	return fp_bytes_unlike(fence, FP_FILL_FENCE);
}

uint8_t fp_block_expected_byte(const struct fp_block *block, uintptr_t address)
{
	struct fp_header header = fp_header_for(*block->record, block->size);

	if (block->record->state == FP_STATE_FREED)
		return FP_FILL_FREED;
	return address >= header_of(block) && address < block->data
		       ? ((const uint8_t *)&header)[address - header_of(block)]
		       : FP_FILL_FENCE;
}

uint64_t fp_block_intact_bytes(const struct fp_block *block, struct fp_range range)
{
	struct fp_range extent = fp_block_extent(block);
	uintptr_t end = FP_MIN(range.end, range.start + FP_INTACT_BYTES);
	uint64_t intact = 0;

	if (range.start < extent.start || range.end > extent.end)
		return 0;
	for (uintptr_t at = range.start; at < end; at++) {
		uint8_t wanted = fp_block_expected_byte(block, at);

		intact |= (uint64_t)(*(const uint8_t *)at == wanted) << (at - range.start);
	}
	return intact;
}

void fp_block_write_header(const struct fp_block *block)
{
	if (header_of(block) != block->data)
		*(struct fp_header *)header_of(block) = fp_header_for(*block->record, block->size);
}

void fp_block_write_fences(const struct fp_block *block)
{
	struct fp_range extent = fp_block_extent(block);

	fp_bytes_fill((struct fp_range){ extent.start, header_of(block) }, FP_FILL_FENCE);
	fp_block_write_header(block);
	fp_bytes_fill((struct fp_range){ block->data + block->size, extent.end }, FP_FILL_FENCE);
}

void fp_block_set_type(const struct fp_block *block, enum fp_block_type type)
{
	if (block->record->user_protected) {
		/* Its header may be read-only; it is rewritten when the block is freed. */
		block->record->type = type;
		return;
	}
	block->record->state = FP_STATE_BUSY;
	FP_ORDER_STORES();
	block->record->type = type;
	if (header_of(block) != block->data)
		((struct fp_header *)header_of(block))->type = type;
	FP_ORDER_STORES();
	block->record->state = FP_STATE_LIVE;
}
