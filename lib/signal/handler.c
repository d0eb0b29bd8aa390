#include "lib/signal/handler.h"

#include "lib/arch/x86_64/fault.h"
#include "lib/arch/x86_64/kernel_action.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/control/debug.h"
#include "lib/control/failure.h"
#include "lib/detect/fence/check.h"
#include "lib/detect/guard/fault.h"
#include "lib/embed/embed.h"
#include "lib/leak/leak.h"
#include "lib/options/options.h"
#include "lib/os/defer.h"
#include "lib/os/lock.h"
#include "lib/os/seccomp.h"
#include "lib/os/sigstack.h"
#include "lib/record/events.h"
#include "lib/record/session.h"
#include "lib/signal/action.h"
#include "lib/translate/translate.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct event {
	int number;
	siginfo_t *info;
	ucontext_t *context;
	enum fp_fault fault;
	bool in_copy; /* of a translated function */
	bool dying;
};

static const struct sigaction by_default;
static void (*announce_death)(int number);
/* Set while we check the heap for the last time: a fault in there must not start that again. */
static __thread bool ending;

static bool is_stop_request(int number)
{
	return !fp_signals_have(FP_CRASH_SIGNALS, number);
}

static fp_signals interrupted_mask(const struct event *event)
{
	return fp_signals_of(&event->context->uc_sigmask);
}

static void block(int number)
{
	pthread_sigmask(SIG_BLOCK, &(sigset_t){ { FP_SIGNAL(number) } }, NULL);
}

static void judge_fault(void *argument)
{
	struct event *event = argument;

	event->fault = fp_fault_handle(event->info, event->context, event->in_copy);
}

static void last_checks(void *argument)
{
	const struct event *event = argument;

	if (is_stop_request(event->number))
		fp_leak_finish(FP_ENDING_SIGNAL, event->context);
	else if (event->number == SIGABRT)
		fp_fence_check_all(NULL);
	else if (event->fault == FP_FAULT_FOREIGN)
		fp_fault_report_crash(event->info, event->context, fp_failure_was_injected());
	/* For --require, which lets a death test pass if the child has lost nothing. */
	if (!is_stop_request(event->number) && fp_session.named)
		fp_leak_finish(FP_ENDING_CRASH, event->context);
	if (fp_options.debug && !is_stop_request(event->number) && event->fault == FP_FAULT_FOREIGN)
		fp_debug_stop(fp_stack_capture_context(event->context), "crash",
			      sigdescr_np(event->number));
	announce_death(event->number);
}

/* The signal arrives as the handler returns, so a core dump shows the program's own registers. */
static void die(struct event *event)
{
	if (!ending && !fp_lock_any_held() && !fp_session_is_idle()) {
		ending = true;
		fp_sigstack_run(last_checks, event, event->context);
		ending = false;
	}
	event->dying = true;
	fp_debug_stop_on_return(event->context);
	/* A seccomp filter may leave no way to die of the signal itself. */
	if (!FP_SECCOMP_ALLOWS(SYS_rt_sigreturn) ||
	    !FP_SECCOMP_ALLOWS(SYS_tgkill, getpid(), gettid(), event->number) ||
	    sigaction(event->number, &by_default, NULL) != 0)
		syscall(SYS_exit_group, FP_STATUS_SIGNAL + event->number);
	block(event->number);
	sigdelset(&event->context->uc_sigmask, event->number);
	if (syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), event->number, event->info) != 0)
		(void)raise(event->number);
}

/* Someone sent a fault signal that the program has blocked. Only the kernel can keep it pending. */
static void keep_pending(const struct event *event)
{
	block(event->number);
	sigaddset(&event->context->uc_sigmask, event->number);
	if (event->info->si_code == SI_TKILL)
		(void)raise(event->number);
	else
		kill(getpid(), event->number);
}

/* Our handler for faults has its own mask, so this sets the one that the kernel would have. */
static void call_with_mask(const struct event *event, const struct sigaction *action)
{
	fp_signals before = interrupted_mask(event);
	fp_signals noted = fp_mask_noted(before);
	fp_signals during = before | noted | fp_signals_of(&action->sa_mask);

	if (!(action->sa_flags & SA_NODEFER))
		during |= FP_SIGNAL(event->number);

	fp_mask_enter_handler(before, during);
	action->sa_sigaction(event->number, event->info, event->context);
	fp_mask_leave_handler(before, noted);
}

static void call_program(const struct event *event, const struct sigaction *action)
{
	/* A signal that could not wait may have ended a call of the allocator for good. */
	fp_defer.in_allocator = false;
	fp_callout_thread.frame = NULL;
	if (action->sa_flags & SA_RESETHAND)
		fp_action_change(event->number, &by_default, NULL);
	if (FP_SIGNAL(event->number) & FP_FAULT_SIGNALS)
		call_with_mask(event, action);
	else
		action->sa_sigaction(event->number, event->info, event->context);
}

static bool is_blocked(const struct event *event)
{
	return fp_mask_noted(interrupted_mask(event)) & FP_SIGNAL(event->number);
}

/* These three return whether the program's own handler is due. */

static bool on_fault(struct event *event, const struct sigaction *action)
{
	if (fp_peek_recover(event->context))
		return false;
	fp_sigstack_run(judge_fault, event, event->context);
	if (event->fault == FP_FAULT_FOREIGN && fp_action_is_handler(action) && !is_blocked(event))
		return true;
	if (event->fault != FP_FAULT_RESUME)
		die(event);
	return false;
}

static bool on_sent_fault_signal(struct event *event, const struct sigaction *action)
{
	if (is_blocked(event)) {
		keep_pending(event);
		return false;
	}
	if (action->sa_handler == SIG_DFL)
		die(event);
	return fp_action_is_handler(action);
}

static bool triage(struct event *event, const struct sigaction *action)
{
	if (FP_SIGNAL(event->number) & FP_FAULT_SIGNALS)
		return event->info->si_code > 0 ? on_fault(event, action)
						: on_sent_fault_signal(event, action);
	if (fp_defer_signal(event->info, event->context))
		return false;
	if (!fp_action_is_handler(action))
		die(event);
	return fp_action_is_handler(action);
}

/* Decoding takes more stack than the program's handler may have. */
static void supply_codes(void *argument)
{
	const struct event *event = argument;

	if (fp_embed_zydis())
		fp_fault_supply_codes(event->info, event->context);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	struct event event = { number, info, context, FP_FAULT_FOREIGN, false, false };
	struct sigaction action = fp_action_of(number);
	int saved_errno = errno;
	bool faulted = FP_SIGNAL(number) & FP_CRASH_SIGNALS && info->si_code > 0;
	bool bad_address = faulted && FP_SIGNAL(number) & FP_FAULT_SIGNALS;

	if (bad_address && FP_UNLIKELY(fp_fault_lacks_codes(context)))
		fp_sigstack_run(supply_codes, &event, context);
	if (fp_debug_serve(info, context) || (bad_address && fp_translate_recover(info, context)) ||
	    fp_translate_postpone(info, context)) {
		errno = saved_errno;
		return;
	}

	/* From here on everybody sees the program's own addresses and registers. */
	uintptr_t interrupted = fp_context_register(context, FP_REG_PC);
	event.in_copy = fp_translate_to_original(context);

	uintptr_t pc = fp_context_register(context, FP_REG_PC);
	if (faulted && (uintptr_t)info->si_addr == interrupted)
		info->si_addr = (void *)pc;

	bool programs_turn = triage(&event, &action);
	errno = saved_errno;
	if (programs_turn)
		call_program(&event, &action);
	if (event.dying || fp_debug_stop_on_return(context))
		return;
	if (faulted && fp_context_register(context, FP_REG_PC) == pc)
		fp_translate_resume_checked(context);
	else
		fp_translate_resume(context);
}

static struct fp_kernel_action cancellation;

/* glibc's handler unwinds the stack, which it can do only from an original address. */
static void on_cancellation(int number, siginfo_t *info, void *context)
{
	if (fp_translate_postpone(info, context))
		return;
	fp_translate_to_original(context);
	fp_kernel_action_forward(&cancellation, number, info, context);
	fp_translate_resume(context);
}

void fp_handler_wrap_cancellation(void)
{
	fp_kernel_action_wrap(__SIGRTMIN, on_cancellation, &cancellation);
}

bool fp_handler_started(void)
{
	return announce_death != NULL;
}

void fp_handler_start(void (*dying)(int number))
{
	if (fp_handler_started())
		return;

	int saved_errno = errno;
	announce_death = dying;
	fp_sigstack_offer();
	fp_action_start(on_signal);
	fp_mask_start();
	errno = saved_errno;
}
