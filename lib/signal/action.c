#include "lib/signal/action.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/single_threaded.h>
#include <unistd.h>

/* Their default action does not end a process, or no handler may take its place. */
#define NOT_FATAL                                                                            \
	(FP_SIGNAL(SIGCHLD) | FP_SIGNAL(SIGCONT) | FP_SIGNAL(SIGURG) | FP_SIGNAL(SIGWINCH) | \
	 FP_SIGNAL(SIGSTOP) | FP_SIGNAL(SIGTSTP) | FP_SIGNAL(SIGTTIN) | FP_SIGNAL(SIGTTOU) | \
	 FP_SIGNAL(__SIGRTMIN) | FP_SIGNAL(FP_SIGNAL_SETXID))
#define STOP_REQUESTS (~(NOT_FATAL | FP_CRASH_SIGNALS))
/* Each costs a system call at start-up, so the system's programs get only these. */
#define ALWAYS_WATCHED                                                                   \
	(FP_FAULT_SIGNALS | FP_SIGNAL(SIGILL) | FP_SIGNAL(SIGFPE) | FP_SIGNAL(SIGABRT) | \
	 FP_SIGNAL(SIGTERM) | FP_SIGNAL(SIGINT))
/* What the kernel must always, or never, be told of a handler that ours wraps. */
#define OUR_FLAGS (SA_SIGINFO | SA_RESETHAND)
#define INIT_PID 1
#define VERSIONS 4

/* A handler may read an action while another thread sets it, so each is written to a new place. */
static struct history {
	atomic_uint claimed, current;
	struct version {
		sighandler_t handler;
		fp_signals mask;
		int flags;
	} versions[VERSIONS];
} histories[NSIG];

static fp_signal_handler *our_handler;
static pid_t owner;
static _Atomic fp_signals watched;

static bool is_watched(int number)
{
	return fp_signals_have(watched, number);
}

static bool is_ours(sighandler_t handler)
{
	return (uintptr_t)handler == (uintptr_t)our_handler;
}

static bool stands_in(int number, const struct sigaction *action)
{
	if (!is_watched(number))
		return false;
	/* The kernel shields a container's first process from these, unless it has a handler. */
	if ((FP_SIGNAL(number) & STOP_REQUESTS) && owner == INIT_PID)
		return false;
	return (FP_SIGNAL(number) & FP_FAULT_SIGNALS) || action->sa_handler == SIG_DFL;
}

struct sigaction fp_action_of(int number)
{
	const struct history *history = &histories[number];
	const struct version *now = &history->versions[history->current];

	return (struct sigaction){ .sa_handler = now->handler,
				   .sa_mask = { { now->mask } },
				   .sa_flags = now->flags };
}

static void remember(int number, const struct sigaction *action)
{
	struct history *history = &histories[number];
	unsigned place = ++history->claimed % VERSIONS;

	history->versions[place] =
		(struct version){ action->sa_handler, fp_signals_of(&action->sa_mask),
				  action->sa_flags };
	history->current = place;
}

static void remove_faults(sigset_t *mask)
{
	fp_signals_store(mask, fp_signals_of(mask) & ~FP_FAULT_SIGNALS);
}

/* The kernel chooses the stack and restarts calls as it would for the program's own handler. */
static struct sigaction stand_in_for(const struct sigaction *action)
{
	struct sigaction ours = { .sa_sigaction = our_handler,
				  .sa_flags = SA_ONSTACK | SA_RESTART };

	if (fp_action_is_handler(action))
		ours.sa_flags &= action->sa_flags;
	ours.sa_flags |= SA_SIGINFO | SA_NODEFER;
	sigfillset(&ours.sa_mask);
	remove_faults(&ours.sa_mask);
	return ours;
}

/* The kernel does all that it would for action, but for resetting it: a signal may be deferred. */
static struct sigaction wrapper_for(const struct sigaction *action)
{
	struct sigaction ours = *action;

	ours.sa_sigaction = our_handler;
	ours.sa_flags = (int)((action->sa_flags & ~OUR_FLAGS) | SA_SIGINFO);
	remove_faults(&ours.sa_mask);
	return ours;
}

static bool needs_our_handler(int number, const struct sigaction *action)
{
	return (stands_in(number, action) || fp_action_is_handler(action)) &&
	       !is_ours(action->sa_handler);
}

/* What to give the kernel in place of action. */
static struct sigaction translate(int number, const struct sigaction *action)
{
	if (!needs_our_handler(number, action) || getpid() != owner)
		return *action;
	remember(number, action);
	return stands_in(number, action) ? stand_in_for(action) : wrapper_for(action);
}

/* Turns the kernel's action into the program's. The rest of a wrapper comes from the kernel, since
 * siginterrupt() changes it behind our back. */
static void translate_back(int number, struct sigaction *real, const struct sigaction *remembered)
{
	if (stands_in(number, remembered)) {
		*real = *remembered;
		return;
	}
	real->sa_handler = remembered->sa_handler;
	real->sa_flags = (int)((real->sa_flags & ~OUR_FLAGS) | (remembered->sa_flags & OUR_FLAGS));
	fp_signals_store(&real->sa_mask,
			 fp_signals_of(&real->sa_mask) |
				 (fp_signals_of(&remembered->sa_mask) & FP_FAULT_SIGNALS));
}

int fp_action_change(int number, const struct sigaction *action, struct sigaction *old)
{
	if (number <= 0 || number >= NSIG)
		return sigaction(number, action, old);

	struct sigaction remembered = fp_action_of(number);
	struct sigaction real;

	if (action)
		real = translate(number, action);
	if (sigaction(number, action ? &real : NULL, old) != 0)
		return -1;
	if (old && is_ours(old->sa_handler))
		translate_back(number, old, &remembered);
	return 0;
}

sighandler_t fp_action_adopt(int number, sighandler_t old)
{
	struct sigaction now;

	if (old == SIG_ERR)
		return old;
	if (is_ours(old))
		old = fp_action_of(number).sa_handler;
	if (sigaction(number, NULL, &now) == 0 && needs_our_handler(number, &now))
		fp_action_change(number, &now, NULL);
	return old;
}

void fp_action_adopt_all(void)
{
	int saved = errno;

	for (int number = 1; number < NSIG; number++)
		fp_action_adopt(number, SIG_DFL);
	errno = saved;
}

static void watch(fp_signals signals)
{
	static const struct sigaction by_default;
	struct sigaction ours = stand_in_for(&by_default);
	/* Nearly every action is the default one, so one system call for each is enough, unless
	 * another thread could take a signal between that and its correction. */
	bool asks_first = !__libc_single_threaded;

	signals &= ~atomic_fetch_or(&watched, signals);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction found;

		if (!fp_signals_have(signals, number) || !stands_in(number, &by_default) ||
		    sigaction(number, asks_first ? NULL : &ours, &found) != 0)
			continue;
		if (asks_first ? stands_in(number, &found) : found.sa_handler != SIG_DFL)
			fp_action_change(number, &found, NULL);
	}
}

void fp_action_start(fp_signal_handler *handler)
{
	our_handler = handler;
	owner = getpid();
	watch(ALWAYS_WATCHED);
}

void fp_action_watch_all(void)
{
	if (getpid() != owner)
		return;

	int saved = errno;
	uint64_t mask = fp_signals_hold();

	watch(STOP_REQUESTS);
	fp_signals_restore(mask);
	errno = saved;
}

void fp_action_forked(void)
{
	owner = getpid();
}

/* exec resets a handled signal, but keeps an ignored one. */
static void show_if_ignored(int number, bool shown)
{
	struct sigaction action = fp_action_of(number);

	if (action.sa_handler != SIG_IGN)
		return;
	if (!shown)
		action = stand_in_for(&action);
	sigaction(number, &action, NULL);
}

void fp_action_before_exec(void)
{
	show_if_ignored(SIGSEGV, true);
	show_if_ignored(SIGBUS, true);
	fp_mask_expose();
}

void fp_action_after_exec(void)
{
	show_if_ignored(SIGSEGV, false);
	show_if_ignored(SIGBUS, false);
	fp_mask_adopt();
}
