#include "lib/leak/scan.h"

FP_INLINE void tally_block(struct fp_scan_state *scan, const struct fp_block *block)
{
	if (fp_scan_judges(scan, block->record)) {
		struct fp_amount *amount = &scan->tally.stacks.items[block->record->alloc_stack];

		amount->bytes += block->size;
		amount->blocks++;
	}
}

static void compare(struct fp_scan_state *scan, fp_stack_id alloc)
{
	struct fp_amount now = scan->tally.stacks.items[alloc], before = { 0, 0 };

	if (alloc < scan->previous->stacks.count)
		before = scan->previous->stacks.items[alloc];
	if (now.bytes <= before.bytes)
		return;

	struct fp_leak growth = { .leak_class = FP_LEAK_REACHABLE,
				  .bytes = now.bytes - before.bytes,
				  .blocks = now.blocks - FP_MIN(now.blocks, before.blocks),
				  .growth = true,
				  .snapshot = scan->snapshot };
	FP_VECTOR_PUSH(&scan->groups, (struct fp_leak_group){ .leak = growth, .alloc = alloc });
}

void fp_growth_measure(struct fp_scan_state *scan)
{
	size_t stacks = fp_stack_limit();

	if (!FP_VECTOR_RESERVE(&scan->tally.stacks, stacks))
		return;
	scan->tally.stacks.count = stacks;
	fp_scan_each(scan, tally_block);
	for (fp_stack_id alloc = 0; alloc < stacks && scan->previous->stacks.count; alloc++)
		compare(scan, alloc);
	FP_VECTOR_FREE(&scan->previous->stacks);
	*scan->previous = scan->tally;
}
