/* suppress.h - suppression files in Valgrind's and LeakSanitizer's syntax. */
#ifndef FP_SUPPRESS_H
#define FP_SUPPRESS_H

#include "lib/options/options.h"
#include "report/model/model.h"

#include <stdio.h>

struct fp_suppressions;

/* Reads the files, of which there may be none. Returns NULL if one is unreadable or malformed; the
 * error then reads "FILE:LINE: cause". */
struct fp_suppressions *fp_suppressions_load(const struct fp_list *paths, GError **error);
void fp_suppressions_free(struct fp_suppressions *set);

/* Sets the suppression member of each of report->findings that an entry matches, the first entry
 * winning, and lists every entry that is meant for us, used or not, in report->suppressions.
 * Frames need their symbol, function, file, line, module and entry members. */
void fp_suppressions_apply(const struct fp_suppressions *set, struct fp_report *report);

/* The same for those that processes brought along, each for the findings of its own processes. Text
 * that is malformed makes a reason in report->unchecked. */
void fp_suppressions_apply_own(struct fp_report *report);

/* The entry for one finding, in Valgrind's syntax, from "{" to "}" and a newline. */
char *fp_suppression_for(const struct fp_report_finding *finding);

/* Writes an entry for each of report->findings, in Valgrind's syntax. */
void fp_suppressions_generate(FILE *out, const struct fp_report *report);

#endif
