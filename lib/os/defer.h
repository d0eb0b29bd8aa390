/* defer.h - keep the program's signal handlers out of the allocator and out of our locks.
 *
 * Handlers call exit() and free(), which is not async-signal-safe but mostly works. So a signal
 * that interrupts us is blocked and queued again, and the kernel delivers it when we have finished.
 * Without a signal this costs no system call. Everything here is about the calling thread.
 */
#ifndef FP_OS_DEFER_H
#define FP_OS_DEFER_H

#include "lib/base/base.h"
#include "lib/base/sigset.h"

struct fp_defer {
	fp_signals waiting;
	bool in_allocator;
};
extern FP_HIDDEN _Thread_local volatile struct fp_defer fp_defer;

/* From a handler. True if the signal has been put off: the handler must then just return. */
bool fp_defer_signal(siginfo_t *info, ucontext_t *context);
/* The same for a reason of the caller's, who must unblock what is added to *waiting. */
bool fp_defer_requeue(siginfo_t *info, ucontext_t *context, volatile fp_signals *waiting);

/* Lets the waiting signals in, unless there is still reason to wait. Preserves errno, and returns
 * result, so that the fast paths need not keep it in a register. */
FP_COLD void *fp_defer_deliver(void *result);

/* Bracket a call of the allocator. Locks need neither. They do not nest: the first end counts. */
FP_INLINE void fp_defer_begin(void)
{
	fp_defer.in_allocator = true;
	FP_COMPILER_BARRIER();
}

FP_INLINE void *fp_defer_end(void *result)
{
	FP_COMPILER_BARRIER();
	fp_defer.in_allocator = false;
	return FP_UNLIKELY(fp_defer.waiting) ? fp_defer_deliver(result) : result;
}

#endif
