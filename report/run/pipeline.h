/* pipeline.h - what every command does around its input: prepare, judge, write, choose a status. */
#ifndef FP_RUN_PIPELINE_H
#define FP_RUN_PIPELINE_H

#include "report/format/format.h"
#include "report/records/read.h"

/* Between begin and end, fill report, through reader or directly. */
struct fp_pipeline {
	const struct fp_options *options;
	struct fp_judge *judge;
	struct fp_report *report;
	struct fp_reader *reader;
	const char *tree; /* set it under a bare preload, to fp_tree_name() */
};

/* Loads suppressions and baselines, and checks that the outputs can be written. False after
 * printing an error; there is then nothing to free. */
bool fp_pipeline_begin(struct fp_pipeline *pipeline, const struct fp_options *options);

/* Judges the report and writes it, unless write_log is NULL. pid is for "%p". Returns the status
 * that the verdict table gives, or 0 if it leaves that to the program. */
int fp_pipeline_finish(struct fp_pipeline *pipeline, fp_writer *write_log, int pid);

void fp_pipeline_end(struct fp_pipeline *pipeline);

/* Prints "fencepost: message" on standard error, safe for a terminal. */
void fp_print_error(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
