/* events.h - the moments in the life of a block. Every path, for every kind of block, passes here.
 *
 *   allocate  BUSY, fp_event_live()
 *   resize    BUSY, fp_event_resized(), fp_event_live()
 *   free      fp_event_dying(), which makes it BUSY; fp_event_freed()
 *   reuse     fp_event_reuse(), some time after the quarantine
 *
 * Context: inside malloc or free, with no lock held.
 */
#ifndef FP_HEAP_EVENTS_H
#define FP_HEAP_EVENTS_H

#include "lib/arch/x86_64/order.h"
#include "lib/heap/block.h"

#include <sys/single_threaded.h>

/* Gives a new block's record its status, once header, fill and fences are written. A leak scan may
 * stop this thread anywhere: from here on, the returned pointer is in one of its registers. */
FP_INLINE void *fp_event_live(struct fp_block_record *record, uint64_t status, uintptr_t data)
{
	__asm__ volatile("" : "+r"(data));
	FP_ORDER_STORES();
	record->status = status;
	return (void *)data;
}

/* Gives a BUSY block another size, where it lies. */
FP_INLINE void fp_event_resized(struct fp_block *block, size_t size)
{
	block->size = size;
	if (block->span->kind == FP_SPAN_SINGLE)
		block->span->size = size;
}

/* Sees each live block that is about to be freed, contents intact. kept is how many of its bytes
 * realloc carries over. There is room for a few observers, and none is ever removed. */
typedef void fp_free_observer(const struct fp_block *block, size_t kept, fp_stack_id stack);
void fp_heap_observe_frees(fp_free_observer *observer);

extern FP_HIDDEN bool fp_frees_observed;
void fp_event_tell_free_observers(uintptr_t data, size_t kept, fp_stack_id stack);

/* Makes a live block BUSY, so that this thread may free it. Of two threads that free it at once,
 * one gets false. */
FP_INLINE bool fp_event_dying(struct fp_block_record *record, uint64_t status, uintptr_t data,
			      size_t kept, fp_stack_id stack)
{
	uint64_t busy = status - FP_STATE_LIVE + FP_STATE_BUSY;

	if (FP_UNLIKELY(fp_frees_observed))
		fp_event_tell_free_observers(data, kept, stack);
	if (!__libc_single_threaded)
		return __atomic_compare_exchange_n(&record->status, &status, busy, false,
						   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
	record->status = busy;
	FP_ORDER_STORES();
	return true;
}

/* Makes that block FREED, once its fill is written. */
FP_INLINE void fp_event_freed(struct fp_block_record *record, uint64_t status, fp_stack_id stack)
{
	struct fp_block_record freed = { .status = status };

	freed.state = FP_STATE_FREED;
	freed.other = stack;
	FP_ORDER_STORES();
	record->status = freed.status;
}

/* Sees the freed slots [first, end) of a span just before their fill and records are lost. The fast
 * path skips it, as it takes only slots whose fill is intact. */
typedef void fp_reuse_observer(struct fp_span *span, size_t first, size_t end);
void fp_heap_observe_reuse(fp_reuse_observer *observer);
void fp_event_reuse(struct fp_span *span, size_t first, size_t end);

#endif
