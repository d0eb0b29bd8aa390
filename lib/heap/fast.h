/* fast.h - allocate and free an ordinary tiny block, inline and without a lock.
 *
 * Each step declines, and changes nothing, if the block needs anything more.
 */
#ifndef FP_HEAP_FAST_H
#define FP_HEAP_FAST_H

#include "lib/heap/class.h"
#include "lib/heap/events.h"
#include "lib/heap/request.h"
#include "lib/heap/tiny.h"
#include "lib/options/options.h"
#include "lib/pages/shadow.h"
#include "lib/pages/span.h"

/* Slots come out of quarantine cold. This many requests ahead, they are fetched in time. */
enum { FP_PREFETCH_DISTANCE = 3, FP_CACHE_LINE = 64 };

FP_INLINE bool fp_fast_may_take(const struct fp_thread *thread, size_t size)
{
	return size <= FP_TINY_SIZE && fp_request_is_routine(thread);
}

FP_INLINE void fp_fast_prefetch(const struct fp_bin *bin, size_t slot_size)
{
	/* Past the tail this is a stale or empty entry, which does no harm. */
	const struct fp_slot *slot = fp_bin_at(bin, bin->head + FP_PREFETCH_DISTANCE);

	__builtin_prefetch((const void *)slot->start, 1);
	__builtin_prefetch((const void *)(slot->start + FP_CACHE_LINE), 1);
	__builtin_prefetch((const void *)(slot->start + slot_size - 1), 1);
	__builtin_prefetch(slot->record, 1);
	__builtin_prefetch(slot + FP_RING_AHEAD);
	if (fp_shadow_on)
		__builtin_prefetch(fp_shadow_of(slot->start + FP_HEADER_SIZE), 1);
}

/* fp_fast_may_take() holds. NULL leaves the request to the general path. */
FP_INLINE void *fp_fast_take(struct fp_thread *thread, size_t size, enum fp_family family,
			     bool zeroed, fp_stack_id stack)
{
	struct fp_bin *bin = &thread->cache.bins[fp_class_of(size)];
	size_t slot_size = fp_tiny_slot(size);

	if (FP_UNLIKELY(!fp_bin_has_slot(bin)))
		return NULL;

	struct fp_slot slot = *fp_bin_at(bin, bin->head);
	if (FP_UNLIKELY(!fp_tiny_is_freed(slot.start, slot_size)))
		return NULL;
	fp_fast_prefetch(bin, slot_size);
	bin->head++;

	struct fp_block_record record = { .size = size,
					  .request = thread->next_request++,
					  .family = family,
					  .alloc_stack = stack };
	record.status |= thread->live_status;
	fp_thread_count_alloc(thread, bin, size);
	slot.record->status = FP_STATE_BUSY;
	FP_ORDER_STORES();
	slot.record->identity = record.identity;
	fp_tiny_fill(slot.start, slot_size, zeroed ? 0 : (uint8_t)fp_options.fill);
	fp_tiny_write_fences(slot.start, record, size);
	if (fp_shadow_on)
		fp_shadow_paint_small(slot.start + FP_HEADER_SIZE, size,
				      zeroed ? FP_SHADE_SET : fp_shade_of_new);
	return fp_event_live(slot.record, record.status, slot.start + FP_HEADER_SIZE);
}

/* A block of a tiny class that is about to be freed. */
struct fp_leaving {
	struct fp_slot slot;
	size_t slot_size;
	struct fp_bin *bin;
};

/* Starts fetching the block too, so that it arrives while the stack is captured. */
FP_INLINE bool fp_fast_find(struct fp_thread *thread, uintptr_t pointer, struct fp_leaving *block)
{
	const struct fp_span *span = fp_span_at(pointer);

	if (FP_UNLIKELY(!span || span->kind != FP_SPAN_SLAB || span->slot_size > FP_TINY_SLOT ||
			fp_fast_paths_closed))
		return false;

	size_t index = fp_span_index(span, pointer);
	*block = (struct fp_leaving){ { span->first + index * span->slot_size,
					&span->records[index] },
				      span->slot_size,
				      &thread->cache.bins[span->size_class] };
	__builtin_prefetch(block->slot.record, 1);
	__builtin_prefetch((const void *)block->slot.start, 1);
	__builtin_prefetch((const void *)(block->slot.start + block->slot_size - 1), 1);
	return block->slot.start + FP_HEADER_SIZE == pointer;
}

FP_INLINE bool fp_fast_is_ordinary(const struct fp_leaving *block, struct fp_block_record record,
				   enum fp_family family)
{
	const struct fp_block_record tested = {
		.state = 3, .family = 3, .align_shift = 63, .user_protected = 1
	};
	const struct fp_block_record wanted = { .state = FP_STATE_LIVE, .family = family };

	return (record.status & tested.status) == wanted.status &&
	       fp_tiny_slot(record.size) == block->slot_size &&
	       fp_tiny_is_intact(block->slot.start, record) && fp_bin_has_room(block->bin);
}

/* fp_fast_is_ordinary() holds. */
FP_INLINE bool fp_fast_put(struct fp_thread *thread, const struct fp_leaving *block,
			   struct fp_block_record record, size_t kept, fp_stack_id stack)
{
	if (FP_UNLIKELY(!fp_event_dying(block->slot.record, record.status,
					block->slot.start + FP_HEADER_SIZE, kept, stack)))
		return false;
	fp_tiny_fill(block->slot.start, block->slot_size, FP_FILL_FREED);
	if (fp_shadow_on)
		fp_shadow_paint_small(block->slot.start + FP_HEADER_SIZE, record.size,
				      FP_SHADE_FORBIDDEN);
	fp_event_freed(block->slot.record, record.status, stack);
	thread->live_bytes -= (int64_t)record.size;
	fp_cache_put(&thread->cache, block->bin, block->slot, block->slot_size);
	return true;
}

#endif
