/* signal.c - entry points that set signal actions, stacks and page protections. */
#include "shim/shim.h"

#include "lib/heap/user_protected.h"
#include "lib/os/sigstack.h"
#include "lib/record/session.h"
#include "lib/signal/action.h"
#include "lib/signal/handler.h"
#include "lib/translate/translate.h"

#include <sys/gmon.h>
#include <sys/mman.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

void fp_shim_catch_signals(void)
{
	if (!fp_session_is_idle())
		fp_handler_start(fp_shim_dying);
}

/* False in a process that is not checked, whose signals are left alone. */
static bool catching(void)
{
	fp_shim_catch_signals();
	return fp_handler_started();
}

static int change_action(int number, const struct sigaction *action, struct sigaction *old)
{
	return (catching() ? fp_action_change : FP_REAL(sigaction))(number, action, old);
}

FP_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
	__attribute__((alias("change_action")));
FP_EXPORT int __sigaction(int number, const struct sigaction *action, struct sigaction *old)
	__attribute__((alias("change_action")));

/* Each of these has flags of its own, so glibc sets the action and we take it over. */
#define SETS_HANDLER(name)                                             \
	FP_EXPORT sighandler_t name(int number, sighandler_t handler); \
	sighandler_t name(int number, sighandler_t handler)            \
	{                                                              \
		bool ours = catching();                                \
		sighandler_t old = FP_REAL(name)(number, handler);     \
		return ours ? fp_action_adopt(number, old) : old;      \
	}

SETS_HANDLER(signal)
SETS_HANDLER(bsd_signal)
SETS_HANDLER(ssignal)
SETS_HANDLER(sysv_signal)
SETS_HANDLER(__sysv_signal)

FP_EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
	struct sigaction action = { .sa_handler = handler }, old;
	sigset_t set = { { 0 } };
	bool hold = handler == SIG_HOLD;

	if (sigaddset(&set, number) != 0 || change_action(number, hold ? NULL : &action, &old) != 0)
		return SIG_ERR;
	fp_mask_change(hold ? SIG_BLOCK : SIG_UNBLOCK, &set, &set);
	return sigismember(&set, number) ? SIG_HOLD : old.sa_handler;
}

FP_EXPORT int sigignore(int number)
{
	return change_action(number, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
}

/* A program that was built with -pg starts with this, in which glibc sets the sampling handler. */
FP_EXPORT void __monstartup(unsigned long low, unsigned long high)
{
	FP_REAL(__monstartup)(low, high);
	if (catching())
		fp_action_adopt(SIGPROF, SIG_DFL);
}

FP_EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
	int result = FP_REAL(sigaltstack)(stack, old);

	if (result == 0 && old)
		fp_sigstack_hide(old);
	return result;
}

static int apply_protection(struct fp_range pages, int protection, void *key)
{
	void *start = (void *)pages.start;
	size_t size = pages.end - pages.start;

	return key ? FP_REAL(pkey_mprotect)(start, size, protection, *(int *)key)
		   : FP_REAL(mprotect)(start, size, protection);
}

int fp_shim_protect(void *pages, size_t size, int protection, int *key)
{
	struct fp_range range = { (uintptr_t)pages, (uintptr_t)pages + size };

	fp_user_protected_note(pages, size);
	return fp_translate_protect(range, protection, apply_protection, key);
}

FP_EXPORT int mprotect(void *pages, size_t size, int protection)
{
	return fp_shim_protect(pages, size, protection, NULL);
}

FP_EXPORT int pkey_mprotect(void *pages, size_t size, int protection, int key)
{
	return fp_shim_protect(pages, size, protection, &key);
}
