/* run.h - a whole run: check the options, run the program, judge, report. */
#ifndef FP_RUN_RUN_H
#define FP_RUN_RUN_H

#include "report/format/format.h"

/* Runs argv, writes the log with write_log and every other report that options ask for, and
 * returns the status to exit with. Prints its own errors. If the program died by a signal and that
 * decides the verdict, it ends the CLI by the same signal instead of returning. */
int fp_run(const struct fp_options *options, char *const *argv, fp_writer *write_log);

/* The same for records and JSON reports that exist. paths ends with NULL. */
int fp_run_report(const struct fp_options *options, char *const *paths);

/* The same for a snapshot of the running process whose id is pid. */
int fp_run_snapshot(const struct fp_options *options, const char *pid);

/* Serves a process under a bare preload, which sends its records: see lib/record/answer.h. */
int fp_run_for_process(const struct fp_options *options, bool print);

/* Serves fencepost_describe(), which sends the stacks of one block in the same way. */
int fp_run_for_stacks(const struct fp_options *options);

/* Call first: gives the defaults, with FENCEPOST_OPTIONS applied. False after printing an error. */
bool fp_run_options(struct fp_options *options);

#endif
