#include "lib/signal/mask.h"

/* Returning from a handler restores the real mask unseen. So the note names witnesses, signals that
 * were really blocked along with it: once one of those is found unblocked, the note is void. */
static __thread volatile struct {
	fp_signals faults, witnesses;
} note;
static bool noting;

void fp_mask_start(void)
{
	noting = true;
	fp_mask_adopt();
}

fp_signals fp_mask_noted(fp_signals real)
{
	return ((note.witnesses & ~real) ? 0 : note.faults) | (real & FP_FAULT_SIGNALS);
}

/* Notes which fault signals are blocked from now on, as the real mask goes from before to after. */
static void take_note(fp_signals faults, fp_signals before, fp_signals after)
{
	if (faults & ~fp_mask_noted(before & ~FP_FAULT_SIGNALS))
		note.witnesses = (before & FP_FAULT_SIGNALS) ? after : after & ~before;
	note.witnesses &= after & ~FP_FAULT_SIGNALS;
	note.faults = faults;
}

void fp_mask_restoring(void)
{
	if (!note.witnesses)
		note.faults = 0;
}

static fp_signals apply(int how, fp_signals mask, fp_signals change)
{
	if (how == SIG_SETMASK)
		return change;
	return how == SIG_BLOCK ? mask | change : mask & ~change;
}

/* Returns the real mask as it was. */
static fp_signals change_real(int how, fp_signals change)
{
	sigset_t old = { { 0 } };

	pthread_sigmask(how, &(sigset_t){ { change } }, &old);
	return fp_signals_of(&old);
}

/* Those that a thread can really block, leaving aside the fault signals. */
static fp_signals blockable(fp_signals signals)
{
	sigset_t all;

	sigfillset(&all);
	return signals & fp_signals_of(&all) &
	       ~(FP_SIGNAL(SIGKILL) | FP_SIGNAL(SIGSTOP) | FP_FAULT_SIGNALS);
}

int fp_mask_change(int how, const sigset_t *set, sigset_t *old)
{
	if (!noting)
		return pthread_sigmask(how, set, old);

	fp_signals change = set ? fp_signals_of(set) : 0;
	sigset_t real = { { how == SIG_UNBLOCK ? change : change & ~FP_FAULT_SIGNALS } };
	sigset_t previous;
	fp_signals earlier = note.faults;

	/* A pending fault signal arrives inside the call, and must find the note changed. */
	if (set && how != SIG_BLOCK)
		note.faults &= apply(how, earlier, change);

	int error = pthread_sigmask(how, set ? &real : NULL, &previous);
	note.faults = earlier;
	if (error)
		return error;

	fp_signals before = fp_signals_of(&previous);
	fp_signals shown = before | fp_mask_noted(before);
	fp_signals wanted = set ? apply(how, shown, change) : shown;

	take_note(wanted & FP_FAULT_SIGNALS, before, blockable(wanted));
	if (old)
		fp_signals_store(old, shown);
	return 0;
}

void fp_mask_enter_handler(fp_signals before, fp_signals during)
{
	take_note(during & FP_FAULT_SIGNALS, before, blockable(during));
	change_real(SIG_SETMASK, blockable(during));
}

void fp_mask_leave_handler(fp_signals before, fp_signals noted)
{
	take_note(noted, before, before);
}

void fp_mask_expose(void)
{
	if (note.faults)
		change_real(SIG_BLOCK, fp_mask_noted(change_real(SIG_BLOCK, 0)));
}

void fp_mask_adopt(void)
{
	fp_signals real = noting ? change_real(SIG_BLOCK, 0) : 0;

	/* The note comes first, so that a pending signal stays pending. */
	if (real & FP_FAULT_SIGNALS) {
		take_note(fp_mask_noted(real), real, real);
		change_real(SIG_UNBLOCK, FP_FAULT_SIGNALS);
	}
}

const sigset_t *fp_mask_without_faults(const sigset_t *set, sigset_t *copy)
{
	if (!set || !noting)
		return set;
	*copy = (sigset_t){ { fp_signals_of(set) &
			      ~(FP_FAULT_SIGNALS | FP_SIGNAL(FP_SIGNAL_SETXID)) } };
	return copy;
}
