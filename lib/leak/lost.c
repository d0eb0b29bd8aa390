/* A lost block that no other lost block points to is a root. What no root leads to lies in a cycle
 * or hangs from one. The oldest block of each cycle that nothing else leads to is a root too, so
 * the result does not depend on addresses. */
#include "lib/leak/scan.h"

enum { HOLDERS_AT_ONCE = 256 };

static void spread(struct fp_scan_state *scan, const struct fp_block *block, enum fp_wave wave)
{
	scan->wave = wave;
	scan->subject = block->record;
	fp_mark_contents(scan, block, FP_FROM(FP_HOLDER_BLOCK));
	fp_mark_drain(scan);
}

FP_INLINE void hold_others(struct fp_scan_state *scan, const struct fp_block *block)
{
	unsigned mark = block->record->mark;

	if ((mark == FP_MARK_NONE || mark == FP_MARK_HELD) && fp_scan_judges(scan, block->record))
		fp_mark_contents(scan, block, FP_FROM(FP_HOLDER_BLOCK));
	if (scan->work.count >= HOLDERS_AT_ONCE)
		fp_mark_drain(scan);
}

static void make_root(struct fp_scan_state *scan, const struct fp_block *block, bool in_cycle)
{
	block->record->mark = FP_MARK_DEFINITE;
	scan->held = (struct fp_amount){ 0, 0 };
	scan->tracing = in_cycle;
	scan->steps.count = 0;
	scan->closing_step = SIZE_MAX;
	if (scan->unclaimed)
		spread(scan, block, FP_WAVE_CLAIM);
	fp_leak_groups_add_lost(scan, block);
}

FP_INLINE void root_if_unheld(struct fp_scan_state *scan, const struct fp_block *block)
{
	if (block->record->mark == FP_MARK_NONE && fp_scan_judges(scan, block->record))
		make_root(scan, block, false);
}

/* The lowest bit tells an object's index from a block's address. */
FP_INLINE void list_if_held(struct fp_scan_state *scan, const struct fp_block *block)
{
	if (block->record->mark != FP_MARK_HELD)
		return;

	uintptr_t handle =
		block->span ? block->data << 1 : (uintptr_t)(block - scan->objects.items) << 1 | 1;
	FP_VECTOR_PUSH(&scan->tangled, (struct fp_pair){ block->record->request, handle });
}

static struct fp_block block_of(const struct fp_scan_state *scan, uintptr_t handle)
{
	if (handle & 1)
		return scan->objects.items[handle >> 1];

	struct fp_span *span = fp_span_at(handle >> 1);
	return fp_span_block(span, fp_span_index(span, handle >> 1));
}

/* Spread from each block, oldest first, that no earlier wave has passed. Nothing outside its own
 * cycle leads to the last such block; and so on backwards, among those not yet claimed. */
static void untangle(struct fp_scan_state *scan)
{
	struct fp_pair *blocks = scan->tangled.items;
	size_t starts = 0;

	for (size_t i = 0; i < scan->tangled.count; i++) {
		struct fp_block block = block_of(scan, blocks[i].value);

		if (block.record->mark == FP_MARK_HELD) {
			block.record->mark = FP_MARK_SEEN;
			spread(scan, &block, FP_WAVE_SEE);
			blocks[starts++] = blocks[i];
		}
	}
	while (starts--) {
		struct fp_block block = block_of(scan, blocks[starts].value);

		if (block.record->mark == FP_MARK_SEEN)
			make_root(scan, &block, true);
	}
}

void fp_lost_classify(struct fp_scan_state *scan)
{
	scan->tracing = false;
	scan->wave = FP_WAVE_HOLD;
	fp_scan_each(scan, hold_others);
	fp_mark_drain(scan);
	fp_scan_each(scan, root_if_unheld);
	if (!scan->unclaimed)
		return;
	fp_scan_each(scan, list_if_held);
	if (fp_pairs_sort(scan->tangled.items, scan->tangled.count))
		untangle(scan);
	else
		scan->failed = true;
}
