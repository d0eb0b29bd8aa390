/* mask.h - keep SIGSEGV and SIGBUS deliverable, and show the program the mask that it set.
 *
 * The kernel kills a thread that faults with the signal blocked, so for these two signals "blocked"
 * is only a note in the thread's own storage. Everything here is signal-safe and about the calling
 * thread.
 */
#ifndef FP_SIGNAL_MASK_H
#define FP_SIGNAL_MASK_H

#include "lib/base/base.h"
#include "lib/os/signals.h"

/* Until this is called, masks are left as the program sets them. */
void fp_mask_start(void);

/* pthread_sigmask() as the program sees it. */
int fp_mask_change(int how, const sigset_t *set, sigset_t *old);

/* The fault signals that the program takes to be blocked, given the thread's real mask. */
fp_signals fp_mask_noted(fp_signals real);
/* Bracket a handler of the program's that we call: before is the real mask that was interrupted,
 * during is the one for the handler to see, and noted is what fp_mask_noted() said before. */
void fp_mask_enter_handler(fp_signals before, fp_signals during);
void fp_mask_leave_handler(fp_signals before, fp_signals noted);
/* libc is about to restore a mask that it saved, as in siglongjmp(). */
void fp_mask_restoring(void);

/* Really blocks what the program takes to be blocked, for a call that passes on the real mask. */
void fp_mask_expose(void);
/* Turns fault signals that are really blocked into a note. Call it after fp_mask_expose(), and in
 * threads whose mask may have been set behind our back. Preserves errno. */
void fp_mask_adopt(void);

/* Returns set, which may be NULL, without the fault signals; it may use copy for that. */
const sigset_t *fp_mask_without_faults(const sigset_t *set, sigset_t *copy);

#endif
