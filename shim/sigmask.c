/* sigmask.c - entry points that set a signal mask or restore one. */
#include "shim/shim.h"

#include "lib/signal/mask.h"

#include <errno.h>
#include <poll.h>
#include <setjmp.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <ucontext.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

FP_EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
	return fp_mask_change(how, set, old);
}

static int change_mask(int how, const sigset_t *set, sigset_t *old)
{
	int error = fp_mask_change(how, set, old);

	if (!error)
		return 0;
	errno = error;
	return -1;
}

FP_EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	return change_mask(how, set, old);
}

static int change_one(int how, int number)
{
	sigset_t set = { { 0 } };

	return sigaddset(&set, number) == 0 ? change_mask(how, &set, NULL) : -1;
}

FP_EXPORT int sighold(int number)
{
	return change_one(SIG_BLOCK, number);
}

FP_EXPORT int sigrelse(int number)
{
	return change_one(SIG_UNBLOCK, number);
}

static int change_bsd_mask(int how, int mask)
{
	sigset_t set = { { (unsigned)mask } };

	fp_mask_change(how, &set, &set);
	return (int)fp_signals_of(&set);
}

FP_EXPORT int sigblock(int mask)
{
	return change_bsd_mask(SIG_BLOCK, mask);
}

FP_EXPORT int sigsetmask(int mask)
{
	return change_bsd_mask(SIG_SETMASK, mask);
}

/* Handlers run under the mask that these calls wait with. */
#define WAITS(name, parameters, ...)                        \
	FP_EXPORT int name parameters;                      \
	int name parameters                                 \
	{                                                   \
		sigset_t copy;                              \
		mask = fp_mask_without_faults(mask, &copy); \
		return FP_REAL(name)(__VA_ARGS__);          \
	}

WAITS(sigsuspend, (const sigset_t *mask), mask)
WAITS(ppoll,
      (struct pollfd * fds, nfds_t count, const struct timespec *limit, const sigset_t *mask), fds,
      count, limit, mask)
WAITS(__ppoll_chk,
      (struct pollfd * fds, nfds_t count, const struct timespec *limit, const sigset_t *mask,
       size_t size),
      fds, count, limit, mask, size)
WAITS(epoll_pwait2,
      (int fd, struct epoll_event *events, int count, const struct timespec *limit,
       const sigset_t *mask),
      fd, events, count, limit, mask)
WAITS(pselect,
      (int count, fd_set *in, fd_set *out, fd_set *urgent, const struct timespec *limit,
       const sigset_t *mask),
      count, in, out, urgent, limit, mask)
WAITS(epoll_pwait, (int fd, struct epoll_event *events, int count, int limit, const sigset_t *mask),
      fd, events, count, limit, mask)

#define JUMPS(name)                                                               \
	FP_EXPORT __attribute__((noreturn)) void name(jmp_buf target, int value); \
	void name(jmp_buf target, int value)                                      \
	{                                                                         \
		if (target->__mask_was_saved)                                     \
			fp_mask_restoring();                                      \
		FP_REAL(name)(target, value);                                     \
		__builtin_unreachable();                                          \
	}

JUMPS(siglongjmp)
JUMPS(longjmp)
JUMPS(__longjmp_chk)

FP_EXPORT int setcontext(const ucontext_t *target)
{
	fp_mask_restoring();
	return FP_REAL(setcontext)(target);
}

FP_EXPORT int swapcontext(ucontext_t *saved, const ucontext_t *target)
{
	fp_mask_restoring();
	return FP_REAL(swapcontext)(saved, target);
}
