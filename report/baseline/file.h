/* file.h - the file that --write-baseline writes, for users to commit.
 *
 * It is JSON with one line for each finding, sorted, and holds nothing that changes from run to
 * run: no process, address, count or number of bytes. fencepost-report(5) describes the members.
 */
#ifndef FP_BASELINE_FILE_H
#define FP_BASELINE_FILE_H

#include "report/model/model.h"

#include <stdio.h>

/* Writes the listed findings of a judged report. */
void fp_baseline_file_write(FILE *out, const struct fp_report *report);

/* Is text such a file, and not a JSON report? */
bool fp_is_baseline_file(const GString *text);

/* Adds the findings in text, which was read from path, to report; each has only one frame, to be
 * named by. signatures takes their struct fp_signature, by interned fingerprint. */
bool fp_baseline_file_parse(struct fp_report *report, GHashTable *signatures, const char *path,
			    const GString *text, GError **error);

/* Words the message of one of those findings, once they are folded. */
void fp_baseline_file_describe(struct fp_report *report, struct fp_report_finding *finding);

#endif
