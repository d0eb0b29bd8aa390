/* causes.h - the wording of findings that share a cause. Safe, as describe.h is. */
#ifndef FP_FORMAT_CAUSES_H
#define FP_FORMAT_CAUSES_H

#include "report/model/model.h"

/* The first finding in full, with the totals of all; then where the others differ from it. */
void fp_append_cause(GString *out, const struct fp_report_cause *cause, bool color);

/* "overflow in copy at name.c:12 (40 paths)", without a newline. */
void fp_append_cause_briefly(GString *out, const struct fp_report_cause *cause);

#endif
