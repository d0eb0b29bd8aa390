/* fold.h - when two findings are the same bug, and what their sum is. */
#ifndef FP_FOLD_H
#define FP_FOLD_H

#include "report/model.h"

/* Sixteen hexadecimal digits that name the bug across builds. */
const char *fp_fingerprint(struct fp_report *report, const struct fp_report_finding *finding);

/* For hash tables of findings that have their fingerprints. */
guint fp_fold_hash(gconstpointer finding);
gboolean fp_fold_equal(gconstpointer left, gconstpointer right);

/* Adds an equal finding's counts to kept. */
void fp_fold(struct fp_report_finding *kept, const struct fp_report_finding *added);

const char *fp_leak_message(struct fp_report *report, const struct fp_report_leak *leak);

#endif
