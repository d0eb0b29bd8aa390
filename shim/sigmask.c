/* sigmask.c - entry points that set a signal mask or restore one. */
#include "shim/shim.h"

#include "lib/signal/mask.h"
#include "lib/translate/translate.h"

#include <errno.h>
#include <setjmp.h>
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
	fp_translate_resume_saved((ucontext_t *)target);
	return FP_REAL(setcontext)(target);
}

FP_EXPORT int swapcontext(ucontext_t *saved, const ucontext_t *target)
{
	fp_mask_restoring();
	fp_translate_resume_saved((ucontext_t *)target);
	return FP_REAL(swapcontext)(saved, target);
}
