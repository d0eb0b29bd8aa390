/* fast.c - the calls of heap.h for an ordinary small block. Anything else, and anything wrong,
 * goes untouched to the general paths. */
#include "lib/arch/x86_64/order.h"
#include "lib/arch/x86_64/scrub.h"
#include "lib/control/sampling.h"
#include "lib/heap/alloc.h"
#include "lib/heap/free.h"
#include "lib/heap/tiny.h"
#include "lib/malloc/realloc.h"
#include "lib/options/options.h"
#include "lib/stack/capture.h"

#include <string.h>

/* Slots come out of quarantine cold. This many requests ahead, they are fetched in time. */
enum { PREFETCH_DISTANCE = 3, CACHE_LINE = 64 };

FP_INLINE bool may_take(const struct fp_thread *thread, size_t size)
{
	return size <= FP_TINY_SIZE && fp_request_is_routine(thread);
}

FP_INLINE void prefetch(const struct fp_bin *bin, size_t slot_size)
{
	/* Past the tail this is a stale or empty entry, which does no harm. */
	const struct fp_slot *slot = fp_bin_at(bin, bin->head + PREFETCH_DISTANCE);

	__builtin_prefetch((const void *)slot->start, 1);
	__builtin_prefetch((const void *)(slot->start + CACHE_LINE), 1);
	__builtin_prefetch((const void *)(slot->start + slot_size - 1), 1);
	__builtin_prefetch(slot->record, 1);
	__builtin_prefetch(slot + FP_RING_AHEAD);
}

/* may_take() holds. NULL leaves the request to the general path. */
FP_INLINE void *take(struct fp_thread *thread, size_t size, enum fp_family family, unsigned moves,
		     uint8_t fill, fp_stack_id stack)
{
	struct fp_bin *bin = &thread->cache.bins[fp_class_of(size)];
	size_t slot_size = fp_tiny_slot(size);

	if (FP_UNLIKELY(!fp_sampling_is_settled(stack) || !fp_bin_has_slot(bin)))
		return NULL;

	struct fp_slot slot = *fp_bin_at(bin, bin->head);
	if (FP_UNLIKELY(!fp_tiny_is_freed(slot.start, slot_size)))
		return NULL;
	prefetch(bin, slot_size);
	bin->head++;

	struct fp_block_record record = { .size = size,
					  .moves = moves,
					  .request = thread->next_request++,
					  .family = family,
					  .alloc_stack = stack };
	record.status |= thread->live_status;
	fp_thread_count_alloc(thread, bin, size);
	slot.record->status = FP_STATE_BUSY;
	FP_ORDER_STORES();
	slot.record->identity = record.identity;
	fp_tiny_fill(slot.start, slot_size, fill);
	fp_tiny_write_fences(slot.start, record, size);
	return fp_alloc_commit(slot.record, record.status, slot.start + FP_HEADER_SIZE);
}

FP_INLINE void *alloc(size_t size, enum fp_family family, bool zeroed,
		      const struct fp_caller *caller)
{
	struct fp_thread *thread = fp_self;
	fp_stack_id stack = 0;

	if (FP_LIKELY(may_take(thread, size))) {
		stack = fp_capture(caller);
		void *data =
			take(thread, size, family, 0, zeroed ? 0 : (uint8_t)fp_options.fill, stack);
		if (FP_LIKELY(data))
			return data;
	}
	return fp_scrub_frames(fp_alloc_general(
		&(struct fp_request){
			.size = size, .family = family, .zeroed = zeroed, .stack = stack },
		caller));
}

FP_SCRUBS_REGISTERS void *fp_malloc(size_t size, enum fp_family family,
				    const struct fp_caller *caller)
{
	return alloc(size, family, false, caller);
}

FP_SCRUBS_REGISTERS void *fp_malloc_zeroed(size_t size, const struct fp_caller *caller)
{
	return alloc(size, FP_FAMILY_MALLOC, true, caller);
}

/* A block of a fine class that is about to be freed. */
struct leaving {
	struct fp_slot slot;
	size_t slot_size;
	struct fp_bin *bin;
};

/* Starts fetching the block too, so that it arrives while the stack is captured. */
FP_INLINE bool find(struct fp_thread *thread, uintptr_t pointer, struct leaving *block)
{
	const struct fp_span *span = fp_span_at(pointer);

	if (FP_UNLIKELY(!span || span->kind != FP_SPAN_SLAB || span->slot_size > FP_TINY_SLOT ||
			fp_frees_watched))
		return false;

	size_t index = fp_span_index(span, pointer);
	*block = (struct leaving){ { span->first + index * span->slot_size, &span->records[index] },
				   span->slot_size,
				   &thread->cache.bins[span->size_class] };
	__builtin_prefetch(block->slot.record, 1);
	__builtin_prefetch((const void *)block->slot.start, 1);
	__builtin_prefetch((const void *)(block->slot.start + block->slot_size - 1), 1);
	return block->slot.start + FP_HEADER_SIZE == pointer;
}

FP_INLINE bool is_ordinary(const struct leaving *block, struct fp_block_record record,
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

/* is_ordinary() holds. */
FP_INLINE bool put(struct fp_thread *thread, const struct leaving *block,
		   struct fp_block_record record, size_t kept, fp_stack_id stack)
{
	if (FP_UNLIKELY(fp_frees_observed))
		fp_free_announce(block->slot.start + FP_HEADER_SIZE, kept, stack);
	if (FP_UNLIKELY(!fp_free_claim(block->slot.record, record.status)))
		return false;
	fp_tiny_fill(block->slot.start, block->slot_size, FP_FILL_FREED);
	fp_free_commit(block->slot.record, record.status, stack);
	thread->live_bytes -= (int64_t)record.size;
	fp_cache_put(&thread->cache, block->bin, block->slot, block->slot_size);
	return true;
}

FP_INLINE void release(void *pointer, size_t size, size_t align, enum fp_family family,
		       const struct fp_caller *caller)
{
	struct fp_thread *thread = fp_self;
	struct leaving block;
	fp_stack_id stack = 0;

	if (!pointer)
		return;
	if (FP_LIKELY(find(thread, (uintptr_t)pointer, &block))) {
		stack = fp_capture(caller);

		struct fp_block_record record = *block.slot.record;
		bool claims_hold = (size == FP_UNSTATED || size == record.size) &&
				   (align == FP_UNSTATED || align == 0);
		if (FP_LIKELY(claims_hold && is_ordinary(&block, record, family) &&
			      put(thread, &block, record, 0, stack)))
			return;
	}
	fp_free_general(&(struct fp_release){ (uintptr_t)pointer, size, align, family, stack },
			caller);
}

void fp_free(void *pointer, enum fp_family family, const struct fp_caller *caller)
{
	release(pointer, FP_UNSTATED, FP_UNSTATED, family, caller);
}

void fp_free_sized(void *pointer, size_t size, size_t align, enum fp_family family,
		   const struct fp_caller *caller)
{
	release(pointer, size, align, family, caller);
}

FP_SCRUBS_REGISTERS void *fp_realloc(void *pointer, size_t size, const struct fp_caller *caller)
{
	struct fp_thread *thread = fp_self;
	struct leaving old;

	if (!may_take(thread, size) || !find(thread, (uintptr_t)pointer, &old))
		return fp_scrub_frames(fp_realloc_general(pointer, size, 0, caller));

	fp_stack_id stack = fp_capture(caller);
	struct fp_block_record record = *old.slot.record;
	struct fp_block_record next = { .status = thread->live_status };
	if (record.moves >= FP_EAGER_MOVES || record.type != next.type ||
	    !is_ordinary(&old, record, FP_FAMILY_MALLOC))
		return fp_scrub_frames(fp_realloc_general(pointer, size, stack, caller));

	/* To the program the two blocks are one, which the peak counts once. */
	thread->live_bytes -= (int64_t)record.size;
	void *data = take(thread, size, FP_FAMILY_MALLOC, record.moves + 1U,
			  (uint8_t)fp_options.fill, stack);
	thread->live_bytes += (int64_t)record.size;
	if (!data)
		return fp_scrub_frames(fp_realloc_general(pointer, size, stack, caller));
	memcpy(data, pointer, FP_MIN(size, (size_t)record.size));
	if (FP_UNLIKELY(!put(thread, &old, record, FP_MIN(size, (size_t)record.size), stack)))
		fp_free(pointer, FP_FAMILY_MALLOC, caller);
	return data;
}
