/* fault.h - decide whose a fault is, and explain it. */
#ifndef FP_DETECT_GUARD_FAULT_H
#define FP_DETECT_GUARD_FAULT_H

#include "lib/base/base.h"

#include <signal.h>

enum fp_fault {
	FP_FAULT_RESUME, /* ours, and dealt with: return from the handler */
	FP_FAULT_FATAL,	 /* ours and reported, but the process cannot go on */
	FP_FAULT_FOREIGN /* the program's own affair */
};

/* For a SIGSEGV or SIGBUS that the kernel raised. A pointer made of fill bytes is reported here,
 * and is then FP_FAULT_FOREIGN. checked: the instruction is a translated one. */
enum fp_fault fp_fault_handle(const siginfo_t *info, ucontext_t *context, bool checked);
/* Reports the foreign fault or other fatal signal that is about to end the process as a crash,
 * unless fp_fault_handle() has explained it, and checks the heap. allocation_failed: one
 * was made to fail, so a fault gates. */
void fp_fault_report_crash(const siginfo_t *info, const ucontext_t *context,
			   bool allocation_failed);

#endif
