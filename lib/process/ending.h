/* ending.h - the last things that a checked process does. */
#ifndef FP_PROCESS_ENDING_H
#define FP_PROCESS_ENDING_H

#include "lib/record/events.h"

/* Call at start-up, and again in a forked child. */
void fp_ending_start(void);

/* Records how the process ends, and reports if it is standalone. Returns the status to exit with
 * instead, or -1 to go on as the program meant to. With flush, stdio's buffers go out before a
 * report. Signal-safe without. */
int fp_ending_conclude(struct fp_end_event end, bool flush);

/* Checks the heap before exec takes it away, and a standalone process reports. Returns whether
 * that one must fail in the end. */
bool fp_ending_before_exec(void);

/* For fp_record_on_error(): ends the process under --halt-on-error, and otherwise sees to it that a
 * standalone process's error is reported however it ends. */
void fp_ending_on_error(const struct fp_finding *finding);

#endif
