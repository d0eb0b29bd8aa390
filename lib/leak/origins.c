#include "lib/leak/origins.h"

#include "lib/arch/x86_64/page.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/heap/events.h"
#include "lib/procfs/touched.h"

#include <errno.h>
#include <stdatomic.h>

/* One word beside each record, found by the record's address through three levels: the low bits of
 * the request number, so that a word needs no clearing when its slot is reused, and a stack id. */
enum { LEAF_BITS = 13, BRANCH_BITS = 15, RECORD_BITS = 4 };
static_assert(RECORD_BITS + LEAF_BITS + 2 * BRANCH_BITS == FP_ADDRESS_BITS, "the levels add up");
static_assert(sizeof(struct fp_block_record) == 1 << RECORD_BITS, "one word for each record");

typedef _Atomic uintptr_t cell;
static cell trunk;

static FP_COLD uintptr_t sprout(cell *link, size_t size)
{
	void *level = fp_memory_map(size);
	uintptr_t present = 0;

	if (!level || atomic_compare_exchange_strong(link, &present, (uintptr_t)level))
		return (uintptr_t)level;
	fp_memory_unmap(level, size);
	return present;
}

FP_INLINE cell *descend(cell *link, uintptr_t index, unsigned bits, bool create)
{
	uintptr_t level = link ? atomic_load_explicit(link, memory_order_acquire) : 0;

	if (FP_UNLIKELY(!level && link && create))
		level = sprout(link, sizeof(cell) << bits);
	return level ? (cell *)level + index % ((size_t)1 << bits) : NULL;
}

FP_INLINE cell *cell_of(const struct fp_block_record *record, bool create)
{
	uintptr_t index = (uintptr_t)record >> RECORD_BITS;
	cell *branch = descend(&trunk, index >> (LEAF_BITS + BRANCH_BITS), BRANCH_BITS, create);

	return descend(descend(branch, index >> LEAF_BITS, BRANCH_BITS, create), index, LEAF_BITS,
		       create);
}

FP_INLINE uintptr_t stamp_of(const struct fp_block_record *record)
{
	return (uintptr_t)record->request << FP_STACK_ID_BITS;
}

fp_stack_id fp_origin_of(const struct fp_block_record *record)
{
	const cell *origin = cell_of(record, false);
	uintptr_t stack = origin ? *origin ^ stamp_of(record) : 0;

	return stack >> FP_STACK_ID_BITS ? 0 : (fp_stack_id)stack;
}

static void note_pointers(struct fp_range range, void *stack)
{
	uintptr_t value;

	for (uintptr_t at = fp_align_up(range.start, sizeof(value));
	     at + sizeof(value) <= range.end && fp_peek(at, &value); at += sizeof(value)) {
		struct fp_block target;

		if (!fp_block_at(value, &target) || target.record->state != FP_STATE_LIVE)
			continue;

		cell *origin = cell_of(target.record, true);
		if (origin)
			atomic_store_explicit(origin,
					      stamp_of(target.record) | *(fp_stack_id *)stack,
					      memory_order_relaxed);
	}
}

static FP_COLD void note_sparse(struct fp_range range, fp_stack_id stack)
{
	struct fp_touched pages = { 0 };
	int saved = errno;

	fp_touched_each(&pages, range, false, note_pointers, &stack);
	fp_touched_close(&pages);
	errno = saved;
}

static void on_free(const struct fp_block *block, size_t kept, fp_stack_id stack)
{
	struct fp_range dropped = { block->data + FP_MIN(kept, block->size),
				    block->data + block->size };

	if (dropped.end - dropped.start < FP_TOUCHED_WORTH_ASKING)
		note_pointers(dropped, &stack);
	else
		note_sparse(dropped, stack);
}

void fp_origins_start(void)
{
	fp_heap_observe_frees(on_free);
}
