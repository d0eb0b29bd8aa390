/* free.h - the general path of release, which takes any pointer. */
#ifndef FP_HEAP_FREE_H
#define FP_HEAP_FREE_H

#include "lib/arch/x86_64/order.h"
#include "lib/heap/thread.h"

#include <sys/single_threaded.h>

/* What the program says as it lets go of a block. */
struct fp_release {
	uintptr_t pointer;
	size_t size, align; /* as for fp_free_sized() */
	enum fp_family family;
	fp_stack_id stack;
};

/* While true, no free may take the fast path. */
extern FP_HIDDEN bool fp_frees_watched;

/* While true, each live block is announced to the fp_free_observers before it is freed. */
extern FP_HIDDEN bool fp_frees_observed;
void fp_free_announce(uintptr_t data, size_t kept, fp_stack_id stack);

/* As fp_free_sized(). Captures the stack if release has none yet. */
void fp_free_general(struct fp_release *release, const struct fp_caller *caller);

/* The stages of that, for realloc. */

/* Reports what is wrong with the call, and says whether there is a live block to free. */
bool fp_free_resolve(const struct fp_release *release, struct fp_block *block);
/* Checks the block and makes it BUSY, its data intact. False if another thread has just freed it.
 * kept is as for an fp_free_observer. */
bool fp_free_begin(struct fp_thread *thread, const struct fp_block *block, size_t kept,
		   fp_stack_id stack);
void fp_free_finish(struct fp_thread *thread, const struct fp_block *block, fp_stack_id stack);

/* Makes a live block BUSY. Of two threads that free it at once, one gets false. */
FP_INLINE bool fp_free_claim(struct fp_block_record *record, uint64_t status)
{
	uint64_t busy = status - FP_STATE_LIVE + FP_STATE_BUSY;

	if (!__libc_single_threaded)
		return __atomic_compare_exchange_n(&record->status, &status, busy, false,
						   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
	record->status = busy;
	FP_ORDER_STORES();
	return true;
}

/* Makes the claimed block FREED, once its fill is written. */
FP_INLINE void fp_free_commit(struct fp_block_record *record, uint64_t status, fp_stack_id stack)
{
	struct fp_block_record freed = { .status = status };

	freed.state = FP_STATE_FREED;
	freed.other = stack;
	FP_ORDER_STORES();
	record->status = freed.status;
}

#endif
