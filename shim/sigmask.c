/* sigmask.c - entry points that set a signal mask, restore one or pass one on. */
#include "shim/shim.h"

#include "lib/heap/inspect.h"
#include "lib/signal/mask.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/epoll.h>
#include <sys/select.h>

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
	FP_EXPORT int name parameters                       \
	{                                                   \
		sigset_t copy;                              \
		mask = fp_mask_without_faults(mask, &copy); \
		return FP_REAL(name)(__VA_ARGS__);          \
	}

WAITS(sigsuspend, (const sigset_t *mask), mask)
WAITS(ppoll,
      (struct pollfd * fds, nfds_t count, const struct timespec *limit, const sigset_t *mask), fds,
      count, limit, mask)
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

/* A heap block, so that a leak scan finds the argument before the thread has started. */
struct launch {
	void *(*routine)(void *argument);
	void *argument;
	sigset_t mask;
};

static void *launch_thread(void *block)
{
	/* Volatile: as glibc would, hold the argument for as long as the thread runs. */
	const struct launch *launch = block;
	void *volatile argument = launch->argument;
	void *(*routine)(void *argument) = launch->routine;

	fp_mask_change(SIG_SETMASK, &launch->mask, NULL);
	fp_heap_free(block, FP_FAMILY_MALLOC, FP_CALLER_NAMED("pthread_create"));

	void *result = routine(argument);
	(void)argument;
	return result;
}

FP_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			     void *(*routine)(void *argument), void *argument)
{
	sigset_t mask = { { 0 } };

	if (!attributes || pthread_attr_getsigmask_np(attributes, &mask) != 0)
		fp_mask_change(SIG_BLOCK, NULL, &mask);
	if (!(fp_signals_of(&mask) & FP_FAULT_SIGNALS))
		return FP_REAL(pthread_create)(thread, attributes, routine, argument);

	enum fp_block_type type = fp_heap_set_type(FP_TYPE_RUNTIME);
	struct launch *launch = fp_heap_alloc(sizeof(*launch), FP_FAMILY_MALLOC, FP_CALLER());
	fp_heap_set_type(type);
	if (!launch)
		return EAGAIN;
	*launch = (struct launch){ routine, argument, mask };

	int error = FP_REAL(pthread_create)(thread, attributes, launch_thread, launch);
	if (error)
		fp_heap_free(launch, FP_FAMILY_MALLOC, FP_CALLER());
	return error;
}
