/* fingerprint.h - name a bug so that it is recognised in another build.
 *
 * Users store fingerprints in baselines: a change to how they or anchors are computed makes old
 * findings look new.
 */
#ifndef FP_FINGERPRINT_H
#define FP_FINGERPRINT_H

#include "report/model/model.h"

/* The anchor of a frame: position in function, in the file at path, of which only the last
 * component counts. path and function may be NULL. Never 0. */
uint64_t fp_anchor(const char *path, const char *function, uint64_t position);

/* Sixteen hexadecimal digits, from the kind of finding and the anchors of its stacks. */
const char *fp_fingerprint(struct fp_report *report, const struct fp_report_finding *finding);

#endif
