/* capture.h - fp_stack_capture() inline, for malloc and free. */
#ifndef FP_STACK_CAPTURE_H
#define FP_STACK_CAPTURE_H

#include "lib/stack/memo.h"

/* This thread's. NULL also while it is in use, so that a signal handler leaves it alone. */
extern FP_HIDDEN _Thread_local struct fp_memo *volatile fp_own_memo;

FP_INLINE void fp_capture_put_down(struct fp_memo *memo)
{
	atomic_signal_fence(memory_order_seq_cst);
	fp_own_memo = memo;
}

/* memo is the thread's, now in use, or NULL. */
fp_stack_id fp_capture_slowly(const struct fp_caller *caller, struct fp_memo *memo);

FP_INLINE fp_stack_id fp_capture(const struct fp_caller *caller)
{
	struct fp_memo *memo = fp_own_memo;

	if (FP_LIKELY(memo)) {
		fp_own_memo = NULL;
		atomic_signal_fence(memory_order_seq_cst);

		fp_stack_id id = fp_memo_try(memo, caller);
		if (FP_LIKELY(id)) {
			fp_capture_put_down(memo);
			return id;
		}
	}
	return fp_capture_slowly(caller, memo);
}

/* The same, or 0 where that would take more than the memo's first guess. Calls nothing. */
FP_INLINE fp_stack_id fp_capture_if_known(const struct fp_caller *caller)
{
	struct fp_memo *memo = fp_own_memo;

	if (!memo)
		return 0;
	fp_own_memo = NULL;
	atomic_signal_fence(memory_order_seq_cst);

	fp_stack_id id = fp_memo_try(memo, caller);
	fp_capture_put_down(memo);
	return id;
}

#endif
