/* kernel_action.h - put a signal handler in place of whichever the kernel has.
 *
 * Unlike sigaction(), this reaches the signals that glibc keeps for itself, and the program's view
 * of its own handlers does not change.
 */
#ifndef FP_ARCH_KERNEL_ACTION_H
#define FP_ARCH_KERNEL_ACTION_H

#include "lib/base/base.h"
#include "lib/base/sigset.h"

#include <signal.h>

typedef void fp_handler(int number, siginfo_t *info, void *context);

struct fp_kernel_action {
	union {
		fp_handler *handler;
		void (*disposition)(int);
	};
	unsigned long flags;
	void (*restorer)(void);
	uint64_t mask;
};

/* Installs handler, to run on the alternate stack if there is one and with mask blocked. If it was
 * not installed already, *displaced gets what was. */
void fp_kernel_action_install(int number, fp_handler *handler, uint64_t mask,
			      struct fp_kernel_action *displaced);
/* Replaces only the handler of the action that there is, if it has one. */
void fp_kernel_action_wrap(int number, fp_handler *handler, struct fp_kernel_action *displaced);
void fp_kernel_action_restore(int number, const struct fp_kernel_action *displaced);
void fp_kernel_action_ignore(int number);

/* Hands a signal to the displaced handler of one of glibc's signals, if there was one. */
void fp_kernel_action_forward(const struct fp_kernel_action *displaced, int number, siginfo_t *info,
			      void *context);

#endif
