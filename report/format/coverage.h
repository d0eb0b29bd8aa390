/* coverage.h - the part of the summary that says how far the program's accesses were checked. */
#ifndef FP_FORMAT_COVERAGE_H
#define FP_FORMAT_COVERAGE_H

#include "report/model/model.h"

/* Appends "; accesses checked in 37 functions", or the count of guarded blocks if there were none;
 * then the user's modules that were not checked in full, with the causes. */
void fp_append_coverage(GString *out, const struct fp_report *report);

/* A new array of struct fp_report_coverage, with one entry for each module. */
GArray *fp_merge_coverage(const struct fp_report *report);

#endif
