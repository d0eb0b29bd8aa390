/* judge.h - decide which findings are listed, which gate, and the verdict. */
#ifndef FP_JUDGE_H
#define FP_JUDGE_H

#include "lib/options/options.h"
#include "report/model/model.h"

struct fp_judge;

/* Loads the suppressions and baselines that options name, so call it before the run. NULL, with
 * an error that names file, line and cause, if one is bad. options must outlive the judge. */
struct fp_judge *fp_judge_new(const struct fp_options *options, GError **error);
void fp_judge_free(struct fp_judge *judge);

/* Can finding be listed at all? Reads none of its stacks or strings. If not, it is only counted:
 * add it without stacks or chain, and save the symbolising. */
bool fp_judge_wants(const struct fp_options *options, const struct fp_report_finding *finding);

/* Call once, when report is complete. Sets its verdict, order, causes, hidden and fixed findings
 * and use of suppressions. A report without processes is unchecked. */
void fp_report_judge(struct fp_report *report, struct fp_judge *judge);

#endif
