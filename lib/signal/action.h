/* action.h - stand in for the program's signal actions, and show it the ones that it set.
 *
 * Our handler always stands in for SIGSEGV and SIGBUS. For the other signals that end a process it
 * stands in for the default action only. It wraps every other handler of the program's, so that a
 * signal can be deferred (see lib/os/defer.h). Everything here is signal-safe and lock-free.
 */
#ifndef FP_SIGNAL_ACTION_H
#define FP_SIGNAL_ACTION_H

#include "lib/signal/mask.h"

typedef void fp_signal_handler(int number, siginfo_t *info, void *context);

/* Installs handler. Call it once, before the others. */
void fp_action_start(fp_signal_handler *handler);
/* Adds every other signal that ends a process without being a crash. Preserves errno. */
void fp_action_watch_all(void);
/* Call in a forked child. Any other process with a new id may share our memory, as after vfork, so
 * its actions go straight to the kernel. */
void fp_action_forked(void);

/* sigaction() as the program sees it. */
int fp_action_change(int number, const struct sigaction *action, struct sigaction *old);
/* libc has set an action behind our back, replacing old. Takes the new one over, and returns old as
 * the program knows it. Preserves errno. */
sighandler_t fp_action_adopt(int number, sighandler_t old);
/* The same for every handler that has been set behind our back. */
void fp_action_adopt_all(void);
/* The action that our handler stands in for or wraps. */
struct sigaction fp_action_of(int number);

static inline bool fp_action_is_handler(const struct sigaction *action)
{
	return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Bracket exec and posix_spawn, so that the new program inherits the blocked and ignored signals
 * that it would natively. Both preserve errno and may be called after vfork. */
void fp_action_before_exec(void);
void fp_action_after_exec(void);

#endif
