#include "lib/os/defer.h"

#include "lib/os/lock.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These are about the very instruction that they interrupt, and cannot wait. */
#define SYNCHRONOUS                                                                      \
	(FP_FAULT_SIGNALS | FP_SIGNAL(SIGILL) | FP_SIGNAL(SIGFPE) | FP_SIGNAL(SIGTRAP) | \
	 FP_SIGNAL(SIGSYS) | FP_SIGNAL(SIGABRT))

_Thread_local volatile struct fp_defer fp_defer;

static bool must_wait(void)
{
	return fp_defer.in_allocator || fp_lock_any_held();
}

static bool change_mask(int how, fp_signals signals)
{
	return syscall(SYS_rt_sigprocmask, how, &signals, NULL, sizeof(signals)) == 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the atomic operation writes to it. */
bool fp_defer_requeue(siginfo_t *info, ucontext_t *context, volatile fp_signals *waiting)
{
	fp_signals signal = FP_SIGNAL(info->si_signo);

	if (signal & SYNCHRONOUS)
		return false;

	int saved = errno;
	bool queued = change_mask(SIG_BLOCK, signal) &&
		      syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), info->si_signo, info) == 0;
	errno = saved;
	if (queued) {
		fp_signals_store(&context->uc_sigmask,
				 fp_signals_of(&context->uc_sigmask) | signal);
		/* Atomic, as the handler of another signal may interrupt this one. */
		__atomic_fetch_or(waiting, signal, __ATOMIC_RELAXED);
	}
	return queued;
}

bool fp_defer_signal(siginfo_t *info, ucontext_t *context)
{
	return must_wait() && fp_defer_requeue(info, context, &fp_defer.waiting);
}

void *fp_defer_deliver(void *result)
{
	if (!must_wait()) {
		int saved = errno;

		change_mask(SIG_UNBLOCK,
			    __atomic_exchange_n(&fp_defer.waiting, 0, __ATOMIC_RELAXED));
		errno = saved;
	}
	return result;
}
