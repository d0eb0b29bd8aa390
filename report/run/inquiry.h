/* inquiry.h - what every command does around its input: prepare, judge, write, choose a status. */
#ifndef FP_RUN_INQUIRY_H
#define FP_RUN_INQUIRY_H

#include "report/format/format.h"
#include "report/records/read.h"

/* Between begin and end, fill report, through reader or directly. */
struct fp_inquiry {
	const struct fp_options *options;
	struct fp_judge *judge;
	struct fp_report *report;
	struct fp_reader *reader;
	const char *tree; /* set it under a bare preload, to fp_tree_name() */
};

/* Loads suppressions and baselines, and checks that the outputs can be written. False after
 * printing an error; there is then nothing to free. */
bool fp_inquiry_begin(struct fp_inquiry *inquiry, const struct fp_options *options);

/* Judges the report and writes it, unless write_log is NULL. pid is for "%p". Returns the status
 * that the verdict table gives, or 0 if it leaves that to the program. */
int fp_inquiry_conclude(struct fp_inquiry *inquiry, fp_writer *write_log, int pid);

void fp_inquiry_end(struct fp_inquiry *inquiry);

/* Prints "fencepost: message" on standard error, safe for a terminal. */
void fp_complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
