#include "lib/heap/free.h"

#include "lib/detect/fence/damage.h"
#include "lib/detect/misuse/misuse.h"
#include "lib/heap/guarded/guarded.h"
#include "lib/heap/inspect.h"
#include "lib/heap/large.h"
#include "lib/heap/layout.h"
#include "lib/heap/user_protected.h"
#include "lib/malloc/bypass.h"

#include <errno.h>

enum { OBSERVERS = 4 };

bool fp_frees_watched, fp_frees_observed;
static fp_free_observer *observers[OBSERVERS];
static atomic_size_t observer_count;

void fp_heap_observe_frees(fp_free_observer *observer)
{
	size_t index = observer_count++;

	FP_ASSERT(index < OBSERVERS);
	observers[index] = observer;
	fp_frees_observed = true;
}

void fp_free_announce(uintptr_t data, size_t kept, fp_stack_id stack)
{
	struct fp_span *span = fp_span_at(data);
	struct fp_block block = fp_span_block(span, fp_span_index(span, data));

	for (size_t i = 0; i < OBSERVERS && observers[i]; i++)
		observers[i](&block, kept, stack);
}

bool fp_free_resolve(const struct fp_release *release, struct fp_block *block)
{
	if (!fp_block_at(release->pointer, block)) {
		fp_misuse_not_a_block(release, NULL);
		return false;
	}
	if (block->data != release->pointer || block->record->state != FP_STATE_LIVE)
		return fp_misuse_not_a_block(release, block);
	fp_misuse_check_claims(release, block);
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

bool fp_free_begin(struct fp_thread *thread, const struct fp_block *block, size_t kept,
		   fp_stack_id stack)
{
	if (block->record->user_protected)
		fp_user_protected_lift(block);
	fp_damage_report(block, FP_DETECTED_FREE, stack);
	if (fp_frees_observed)
		fp_free_announce(block->data, kept, stack);

	struct fp_block_record record = *block->record;
	if (record.state != FP_STATE_LIVE || !fp_free_claim(block->record, record.status)) {
		fp_misuse_not_a_block(&(struct fp_release){ block->data, .stack = stack }, block);
		return false;
	}
	if (thread) {
		thread->live_bytes -= (int64_t)block->size;
		if (block->size > FP_SLAB_SIZE)
			fp_thread_settle(thread);
	}
	return true;
}

void fp_free_finish(struct fp_thread *thread, const struct fp_block *block, fp_stack_id stack)
{
	if (!block->span->guarded)
		fp_bytes_fill(fp_block_freed_extent(block), FP_FILL_FREED);
	fp_free_commit(block->record, block->record->status, stack);
	if (block->span->kind == FP_SPAN_SLAB)
		put_slot(thread, block);
	else if (block->span->guarded)
		fp_guard_put(fp_run_of(block->span));
	else
		fp_large_put(fp_run_of(block->span));
}

void fp_free_general(struct fp_release *release, const struct fp_caller *caller)
{
	if (FP_UNLIKELY(fp_bypassed)) {
		fp_bypass_free((void *)release->pointer);
		return;
	}

	int saved = errno;
	struct fp_thread *thread = fp_thread_enter();
	struct fp_block block;

	if (!release->stack)
		release->stack = fp_stack_capture(caller);
	if (thread)
		fp_request_tick(thread, caller);
	if (fp_free_resolve(release, &block) && fp_free_begin(thread, &block, 0, release->stack))
		fp_free_finish(thread, &block, release->stack);
	fp_thread_leave(thread);
	errno = saved;
}
