/* fold.h - when two findings are the same bug, and what their sum is.
 *
 * Folding takes two steps. Findings with identical stacks are folded as they arrive. Those that
 * only share a fingerprint wait until suppressions have been matched, or one suppressed stack
 * could hide another.
 */
#ifndef FP_FOLD_H
#define FP_FOLD_H

#include "report/model/model.h"

/* The first step, for a hash table of findings that have their fingerprints. */
guint fp_fold_hash(gconstpointer key);
gboolean fp_fold_equal(gconstpointer left, gconstpointer right);

/* Adds an equal finding, apart from its processes, to kept. */
void fp_fold(struct fp_report *report, struct fp_report_finding *kept,
	     const struct fp_report_finding *added);

/* Keeps only the first of each process in the array. */
void fp_fold_processes(GPtrArray *processes);

/* The second step, over report->findings. Afterwards no finding lists a process twice. */
void fp_fold_by_fingerprint(struct fp_report *report);

/* "24 bytes in 1 block definitely lost". */
const char *fp_leak_message(struct fp_report *report, const struct fp_report_finding *finding);

#endif
