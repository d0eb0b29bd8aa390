/* describe.h - the wording of findings, shared by every format that holds prose.
 *
 * All of it is safe in the sense of safe.h, apart from the newlines that end its lines.
 */
#ifndef FP_DESCRIBE_H
#define FP_DESCRIBE_H

#include "report/model/model.h"

/* "overflow: write of 4 bytes just past the end of a 24-byte block", without a newline. */
void fp_append_title(GString *out, const struct fp_report_finding *finding);
/* The title, stacks, block, command and what to try next, with terminal colours if asked. */
void fp_append_finding(GString *out, const struct fp_report_finding *finding, bool color);

/* Two parts of that, in whole lines: how it stands to the baseline, and what holds what; and what
 * to try next. */
void fp_append_facts(GString *out, const struct fp_report_finding *finding);
void fp_append_advice(GString *out, const struct fp_report_finding *finding, bool color);

/* Only the stacks of its block: where that was freed, and allocated. */
void fp_append_history(GString *out, const struct fp_report_finding *finding);

/* "allocated at", "freed at" and so on, as suits the finding. */
const char *fp_stack_heading(const struct fp_report_finding *finding, enum fp_stack_role role);
/* The shell line that shows finding better or alone. False, with nothing added, if it has none. */
bool fp_append_rerun(GString *out, const struct fp_report_finding *finding);

/* "2 errors, 1 leak (24 bytes); ...": the summary line of a judged report, without a newline. */
void fp_append_summary(GString *out, const struct fp_report *report);

#endif
