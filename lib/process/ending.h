/* ending.h - the last things that a checked process does. */
#ifndef FP_PROCESS_ENDING_H
#define FP_PROCESS_ENDING_H

#include "lib/base/base.h"

/* Call at start-up, and again in a forked child. */
void fp_ending_start(void);

/* Records that the process ends with status (an exit status, or FP_STATUS_SIGNAL + signal), and
 * reports if it is standalone. Returns the status to exit with in its place, or -1 to go on as the
 * program meant to. With flush, stdio's buffers go out before a report. Signal-safe without. */
int fp_ending_conclude(int status, bool flush);

/* Checks the heap before exec takes it away, and a standalone process reports. Returns whether
 * that one must fail in the end. */
bool fp_ending_before_exec(void);

/* Ends the process at once, if --halt-on-error wants that of the findings so far. */
void fp_ending_halt(void);

#endif
