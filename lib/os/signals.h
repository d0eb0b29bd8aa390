/* signals.h - hold signals back, unseen by the program's view of its mask. */
#ifndef FP_OS_SIGNALS_H
#define FP_OS_SIGNALS_H

#include "lib/base/sigset.h"

#include <sys/syscall.h>
#include <unistd.h>

/* Returns the previous mask. */
static inline uint64_t fp_signals_block(fp_signals signals)
{
	uint64_t previous = 0;

	syscall(SYS_rt_sigprocmask, SIG_BLOCK, &signals, &previous, sizeof(previous));
	return previous;
}

/* Blocks every signal but faults, which fp_peek() needs, and glibc's own, which stop threads.
 * Returns the previous mask. */
static inline uint64_t fp_signals_hold(void)
{
	const fp_signals open =
		FP_FAULT_SIGNALS | FP_SIGNAL(__SIGRTMIN) | FP_SIGNAL(__SIGRTMIN + 1);

	return fp_signals_block(~open);
}

static inline void fp_signals_restore(uint64_t mask)
{
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

#endif
