#include "lib/signal/action.h"

#include <stdatomic.h>
#include <unistd.h>

#define STOP_REQUESTS (FP_SIGNAL(SIGTERM) | FP_SIGNAL(SIGINT))
#define WATCHED                                                                          \
	(FP_FAULT_SIGNALS | FP_SIGNAL(SIGILL) | FP_SIGNAL(SIGFPE) | FP_SIGNAL(SIGABRT) | \
	 STOP_REQUESTS)
#define LAST_WATCHED SIGTERM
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
} histories[LAST_WATCHED + 1];

/* The fault signals that were taken out of the sa_mask of the program's own handlers. */
static uint16_t withheld[NSIG];
static_assert(FP_FAULT_SIGNALS <= UINT16_MAX, "the fault signals fit");

static fp_signal_handler *our_handler;
static pid_t owner;

static bool is_watched(int number)
{
	return number > 0 && number <= LAST_WATCHED && (FP_SIGNAL(number) & WATCHED);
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

/* What to give the kernel in place of action. */
static struct sigaction translate(int number, const struct sigaction *action)
{
	struct sigaction real = *action;
	uint16_t faults = fp_signals_of(&action->sa_mask) & FP_FAULT_SIGNALS;
	bool standing_in = stands_in(number, action) && !is_ours(action->sa_handler);

	if ((!standing_in && faults == 0 && withheld[number] == 0) || getpid() != owner)
		return real;
	if (standing_in) {
		remember(number, action);
		return stand_in_for(action);
	}
	withheld[number] = faults;
	remove_faults(&real.sa_mask);
	return real;
}

int fp_action_change(int number, const struct sigaction *action, struct sigaction *old)
{
	if (number <= 0 || number >= NSIG)
		return sigaction(number, action, old);

	struct sigaction shown = fp_action_of(is_watched(number) ? number : 0);
	fp_signals faults = withheld[number];
	struct sigaction real;

	if (action)
		real = translate(number, action);
	if (sigaction(number, action ? &real : NULL, old) != 0)
		return -1;
	if (old && is_ours(old->sa_handler))
		*old = shown;
	else if (old)
		fp_signals_store(&old->sa_mask, fp_signals_of(&old->sa_mask) | faults);
	return 0;
}

sighandler_t fp_action_adopt(int number, sighandler_t old)
{
	struct sigaction now;

	if (old == SIG_ERR)
		return old;
	if (is_ours(old))
		old = fp_action_of(number).sa_handler;
	if (withheld[number] && getpid() == owner)
		withheld[number] = 0;
	if (is_watched(number) && sigaction(number, NULL, &now) == 0 && stands_in(number, &now))
		fp_action_change(number, &now, NULL);
	return old;
}

void fp_action_start(fp_signal_handler *handler)
{
	static const struct sigaction by_default;

	our_handler = handler;
	owner = getpid();

	/* Nearly every action is the default one, so one system call for each is enough. */
	struct sigaction ours = stand_in_for(&by_default);
	for (int number = 1; number <= LAST_WATCHED; number++) {
		struct sigaction found;

		if (stands_in(number, &by_default) && sigaction(number, &ours, &found) == 0 &&
		    found.sa_handler != SIG_DFL)
			fp_action_change(number, &found, NULL);
	}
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
