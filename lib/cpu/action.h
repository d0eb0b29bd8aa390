/* action.h - signal handlers as the kernel has them.
 *
 * Unlike sigaction(), this reaches the signals that glibc keeps for itself, and the program's view
 * of its own handlers does not change.
 */
#ifndef FP_CPU_ACTION_H
#define FP_CPU_ACTION_H

#include "lib/base.h"

#include <signal.h>

/* glibc changes user ids with this one, and lets no program block, await or handle it. */
#define FP_SIGNAL_SETXID 33

typedef void fp_handler(int number, siginfo_t *info, void *context);

struct fp_action {
	fp_handler *handler;
	unsigned long flags;
	void (*restorer)(void);
	uint64_t mask;
};

/* Installs handler, to run on the alternate stack if there is one and with mask blocked. If it was
 * not installed already, *displaced gets what was. */
void fp_action_borrow(int number, fp_handler *handler, uint64_t mask, struct fp_action *displaced);
void fp_action_restore(int number, const struct fp_action *displaced);

/* Hands a signal to the displaced handler of one of glibc's signals, if there was one. */
void fp_action_forward(const struct fp_action *displaced, int number, siginfo_t *info,
		       void *context);

#endif
