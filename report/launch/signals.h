/* signals.h - hold back the signals that would end the CLI before it has reported. */
#ifndef FP_LAUNCH_SIGNALS_H
#define FP_LAUNCH_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* From the first call on they stay held. */
void fp_cli_signals_hold(void);

/* In a child: gives it the mask and the actions that the CLI was started with. */
void fp_cli_signals_release(void);

/* Takes the next held signal, SIGCHLD included. False if none comes within seconds. */
bool fp_cli_signals_next(double seconds, siginfo_t *signal);

/* Ends the CLI by that signal, without a core dump of its own. */
_Noreturn void fp_cli_signals_die(int signal_number);

#endif
