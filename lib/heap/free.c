#include "lib/heap/free.h"

#include "lib/heap/events.h"
#include "lib/heap/guarded/guarded.h"
#include "lib/heap/large.h"
#include "lib/heap/layout.h"
#include "lib/heap/shading.h"

bool fp_heap_claim(struct fp_thread *thread, const struct fp_block *block, size_t kept,
		   fp_stack_id stack)
{
	struct fp_block_record record = *block->record;

	if (record.state != FP_STATE_LIVE ||
	    !fp_event_dying(block->record, record.status, block->data, kept, stack))
		return false;
	if (thread) {
		thread->live_bytes -= (int64_t)block->size;
		if (block->size > FP_SLAB_SIZE)
			fp_thread_settle(thread);
	}
	return true;
}

static void put_slot(struct fp_thread *thread, const struct fp_block *block)
{
	struct fp_slot slot = { fp_block_extent(block).start, block->record };
	unsigned size_class = block->span->size_class;

	if (thread && fp_cache_make_room(&thread->cache, size_class))
		fp_cache_put(&thread->cache, &thread->cache.bins[size_class], slot,
			     block->span->slot_size);
	else
		fp_slab_give(&slot, 1);
}

void fp_heap_put(struct fp_thread *thread, const struct fp_block *block, fp_stack_id stack)
{
	if (!block->span->guarded)
		fp_bytes_fill(fp_block_freed_extent(block), FP_FILL_FREED);
	if (fp_shadow_on)
		fp_shading_freed(block);
	fp_event_freed(block->record, block->record->status, stack);
	if (block->span->kind == FP_SPAN_SLAB)
		put_slot(thread, block);
	else if (block->span->guarded)
		fp_guard_put(fp_run_of(block->span));
	else
		fp_large_put(fp_run_of(block->span));
}
