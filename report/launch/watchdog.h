/* watchdog.h - a process that finishes the run if the CLI is killed.
 *
 * Harnesses end a test that times out with SIGKILL, sent to the CLI, its group or its descendants.
 * The watchdog is none of those.
 */
#ifndef FP_LAUNCH_WATCHDOG_H
#define FP_LAUNCH_WATCHDOG_H

/* Forks a watchdog that calls take_over if this process ends before fp_watchdog_stop(). Returns
 * what to pass to that. Failure only leaves the run without a watchdog. */
int fp_watchdog_start(void (*take_over)(void *context), void *context);

/* Accepts -1, for none. */
void fp_watchdog_stop(int watchdog);

#endif
