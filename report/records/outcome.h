/* outcome.h - what the end of each process means for the verdict, and for --require. */
#ifndef FP_REPORT_RECORDS_OUTCOME_H
#define FP_REPORT_RECORDS_OUTCOME_H

#include "report/records/decode.h"

struct fp_outcomes {
	struct fp_report *report;
	const struct fp_options *options;
	GArray *programs; /* of the records so far */
};

void fp_outcomes_init(struct fp_outcomes *outcomes, struct fp_report *report,
		      const struct fp_options *options);
void fp_outcomes_clear(struct fp_outcomes *outcomes);

/* Both return a reason why the run cannot be called clean, or NULL. */

/* For each program that ran with checks. Notes an unusual end in the report. */
const char *fp_outcomes_add(struct fp_outcomes *outcomes, const struct fp_image_records *image);
/* After the last, for each glob of --require. */
const char *fp_outcomes_require(const struct fp_outcomes *outcomes, const char *glob);

#endif
