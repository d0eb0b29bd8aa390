/* evidence.h - what reruns have recorded, kept apart until it is known to be sound and new. */
#ifndef FP_RERUN_EVIDENCE_H
#define FP_RERUN_EVIDENCE_H

#include "report/rerun/rerun.h"

typedef struct {
	struct fp_report *report;
	struct fp_reader *reader;
} FpEvidence;

/* Starts with what rerun recorded. */
FpEvidence *fp_evidence_new(const struct fp_series *series, const struct fp_rerun *rerun);
void fp_evidence_free(FpEvidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FpEvidence, fp_evidence_free)

/* Does the series' report have this bug already? */
bool fp_series_knows(const struct fp_series *series, const struct fp_report_finding *finding);

/* Does it have any bug of this kind in a block from the same allocation stack? */
bool fp_series_knows_block(const struct fp_series *series, const struct fp_report_finding *finding);

/* Is it a use of unset bytes that was seen as it happened, and is more than advice? */
static inline bool fp_is_unset_decision(const struct fp_report_finding *finding)
{
	return finding->kind == FP_KIND_UNINITIALIZED && !finding->advisory &&
	       !fp_finding_is_late(finding);
}

/* Does the series' report have such a one for a block from the same allocation stack? */
bool fp_series_knows_decision(const struct fp_series *series,
			      const struct fp_report_finding *finding);

/* Copies a finding from evidence to the series' report, unless that has it. options make an
 * ordinary run show it. A bad access takes the place of the damage that the first run found it had
 * done. */
void fp_series_adopt(struct fp_series *series, const struct fp_report_finding *finding,
		     const char *options);

#endif
