/* baseline.h - tell the findings that an earlier report had from the new ones. */
#ifndef FP_BASELINE_H
#define FP_BASELINE_H

#include "report/model/model.h"

/* Sets the baselined member of each of report->findings, and returns those of baseline->findings
 * that none of them stands for. Both reports are folded by fingerprint.
 *
 * Findings match by fingerprint. That rests on source text, which one of the two runs may have
 * lacked; so the rest are then paired, one to one, if their outlines agree and no source line that
 * both have differs. */
GPtrArray *fp_baseline_compare(const struct fp_report *baseline, struct fp_report *report);

#endif
