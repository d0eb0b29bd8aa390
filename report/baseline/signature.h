/* signature.h - whether two findings, whose fingerprints differ, may yet be the same bug. */
#ifndef FP_BASELINE_SIGNATURE_H
#define FP_BASELINE_SIGNATURE_H

#include "report/baseline/path.h"

/* The roles that identify a finding. */
#define FP_SIGNED_ROLES FP_ROLE_ORIGIN

struct fp_signature {
	struct fp_report_finding *finding;
	GArray *paths[FP_SIGNED_ROLES]; /* the error's is NULL if it is not to blame */
	uint64_t size;			/* of its block, or 0 */
};

/* Borrows finding. */
struct fp_signature *fp_signature_new(struct fp_report_finding *finding);
/* Takes NULL. */
void fp_signature_free(struct fp_signature *signature);

/* Does it know the text of each of its lines? */
bool fp_signature_has_text(const struct fp_signature *signature);

/* Returns the bits of enum fp_likeness, for all their paths together. */
unsigned fp_signatures_compare(const struct fp_signature *known, const struct fp_signature *found);

/* Is one of them only the trace that the other would leave, when nothing sees its access: damage
 * found late, a pointer made of fill, or an access to no block? They then agree in little more
 * than their block, or their function. */
bool fp_signature_is_trace(const struct fp_signature *known, const struct fp_signature *found);

#endif
