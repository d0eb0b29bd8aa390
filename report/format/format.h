/* format.h - the formats in which a report is written, a file for each. */
#ifndef FP_FORMAT_H
#define FP_FORMAT_H

#include "lib/options/options.h"
#include "report/model/model.h"

#include <stdio.h>

/* Writes a judged report. False if a library failed; the caller checks out for write errors. */
typedef bool fp_writer(FILE *out, const struct fp_report *report, const struct fp_options *options);

struct fp_format {
	fp_writer *write;
	struct fp_list (*paths)(const struct fp_options *options); /* where options send it */
};

/* Every format but the log. Ends with a row of NULL. */
extern const struct fp_format fp_formats[];

fp_writer fp_write_text, fp_write_json, fp_write_sarif, fp_write_junit, fp_write_xml, fp_write_html,
	fp_write_massif, fp_write_github;

#endif
