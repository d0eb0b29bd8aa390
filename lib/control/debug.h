/* debug.h - stop in gdb, for --debug. See lib/record/debugger.h. */
#ifndef FP_CONTROL_DEBUG_H
#define FP_CONTROL_DEBUG_H

#include "lib/stack/stack.h"

#include <signal.h>

/* records is the path of the run's record file. */
void fp_debug_start(const char *records);

/* Says why, and stops in the innermost of the user's frames. If the stack is that of an instruction
 * that has yet to run, the stop comes when the thread is there. Signal-safe. */
void fp_debug_stop(fp_stack_id stack, const char *reason, const char *detail);

/* For the signal handler. True if the signal only served the debugger. */
bool fp_debug_serve(const siginfo_t *info, ucontext_t *context);
/* True if a stop is due, which then comes as the handler returns to context. */
bool fp_debug_stop_on_return(ucontext_t *context);

#endif
