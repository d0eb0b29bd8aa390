/* sigstack.h - stacks for our signal handler. Everything here is signal-safe. */
#ifndef FP_OS_SIGSTACK_H
#define FP_OS_SIGSTACK_H

#include "lib/base/base.h"

#include <signal.h>

/* Gives this thread, and no other, an alternate stack if it has none, so that an overflow of its
 * own can be reported. It is never taken back: a runtime that asks the kernel may rely on it. */
void fp_sigstack_offer(void);
/* If stack, as sigaltstack() returned it, is ours, makes it say that there is none. */
void fp_sigstack_hide(stack_t *stack);

/* From a handler with this context, calls work on a roomy stack: the one that the signal came on
 * may be tiny. */
void fp_sigstack_run(void (*work)(void *argument), void *argument, const ucontext_t *context);

#endif
