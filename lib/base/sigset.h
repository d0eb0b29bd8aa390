/* sigset.h - sets of signals in one word. */
#ifndef FP_BASE_SIGSET_H
#define FP_BASE_SIGSET_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* glibc changes user ids with this one, and lets no program block, await or handle it. */
#define FP_SIGNAL_SETXID 33

/* A set of signals as the kernel holds it. */
typedef uint64_t fp_signals;
#define FP_SIGNAL(number) ((fp_signals)1 << ((number)-1))
#define FP_FAULT_SIGNALS (FP_SIGNAL(SIGSEGV) | FP_SIGNAL(SIGBUS))

/* These end a process wherever it happens to be, so what it has not freed by then means nothing. */
#define FP_CRASH_SIGNALS                                                                 \
	(FP_FAULT_SIGNALS | FP_SIGNAL(SIGILL) | FP_SIGNAL(SIGFPE) | FP_SIGNAL(SIGABRT) | \
	 FP_SIGNAL(SIGTRAP) | FP_SIGNAL(SIGSYS) | FP_SIGNAL(SIGKILL))

static inline bool fp_signals_have(fp_signals set, int number)
{
	return number > 0 && number < NSIG && set & FP_SIGNAL(number);
}

static inline fp_signals fp_signals_of(const sigset_t *set)
{
	return set->__val[0];
}

static inline void fp_signals_store(sigset_t *set, fp_signals signals)
{
	set->__val[0] = signals;
}

#endif
