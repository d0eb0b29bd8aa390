/* deputy.h - a process that finishes the run if the CLI is killed.
 *
 * Harnesses end a test that times out with SIGKILL, sent to the CLI, its group or its descendants.
 * The deputy is none of those.
 */
#ifndef FP_RUN_DEPUTY_H
#define FP_RUN_DEPUTY_H

/* Forks a deputy that calls take_over if this process ends before fp_deputy_dismiss(). Returns
 * what to pass to that. Failure only leaves the run without a deputy. */
int fp_deputy_appoint(void (*take_over)(void *context), void *context);

/* Accepts -1, for none. */
void fp_deputy_dismiss(int deputy);

#endif
