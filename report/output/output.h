/* output.h - write a judged report wherever the options ask.
 *
 * In a file name, "-" is standard output, "%p" a process id and "%%" a percent sign.
 */
#ifndef FP_OUTPUT_H
#define FP_OUTPUT_H

#include "report/format/format.h"

/* Before the run: can every file be written? Changes no file that exists, and leaves no new one. */
bool fp_output_check(const struct fp_options *options, GError **error);

struct fp_output_owner {
	int pid;	  /* for "%p" */
	const char *tree; /* if other processes may write to the same files; see shared_file.h */
};

/* Writes the log with write_log (fp_write_text, as a rule) and then every other format. A failure
 * does not stop the other outputs; error describes the first, and the run must then not pass. */
bool fp_output_write(const struct fp_report *report, const struct fp_options *options,
		     fp_writer *write_log, struct fp_output_owner owner, GError **error);

#endif
