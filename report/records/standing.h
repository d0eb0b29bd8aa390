/* standing.h - what the end of each process means for the verdict, and for --require. */
#ifndef FP_REPORT_RECORDS_STANDING_H
#define FP_REPORT_RECORDS_STANDING_H

#include "report/records/decode.h"

struct fp_standings {
	struct fp_report *report;
	const struct fp_options *options;
	GArray *programs; /* of the records so far */
};

void fp_standings_init(struct fp_standings *standings, struct fp_report *report,
		       const struct fp_options *options);
void fp_standings_clear(struct fp_standings *standings);

/* Both return a reason why the run cannot be called clean, or NULL. */

/* For each program that ran with checks. Notes an unusual end in the report. */
const char *fp_standings_add(struct fp_standings *standings, const struct fp_image_records *image);
/* After the last, for each glob of --require. */
const char *fp_standings_require(const struct fp_standings *standings, const char *glob);

#endif
