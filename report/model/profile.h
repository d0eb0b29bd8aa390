/* profile.h - a process's heap profile. Like all of the model, it lives as long as the report. */
#ifndef FP_MODEL_PROFILE_H
#define FP_MODEL_PROFILE_H

#include "lib/finding/profile.h"
#include "report/model/model.h"

extern const char *const fp_ranking_names[FP_RANKING_COUNT];

/* In both, the amount comes first so that its table of JSON fields applies. */
struct fp_report_share {
	struct fp_amount amount;
	const struct fp_report_stack *alloc;
};

struct fp_report_ranking {
	struct fp_amount total;		      /* with the stacks that were too light to keep */
	const struct fp_report_share *shares; /* heaviest first */
	size_t count;
	bool present;
};

/* So many bytes were live from then until the next point. */
struct fp_report_point {
	double seconds;
	uint64_t bytes;
};

struct fp_report_profile {
	struct fp_report_ranking rankings[FP_RANKING_COUNT];
	const struct fp_report_point *timeline;
	size_t points;
};

/* Its profile, which is made empty if it has none yet. */
struct fp_report_profile *fp_process_profile(struct fp_report *report,
					     struct fp_report_process *process);

/* Orders pointers to processes by how much their profiles matter: the user's first, then by peak.
 */
gint fp_compare_by_peak(gconstpointer left, gconstpointer right);
/* A new array of the processes that have a profile, in that order. */
GPtrArray *fp_report_profiled(const struct fp_report *report);

/* The first of the highest points, or NULL without a timeline. */
const struct fp_report_point *fp_profile_peak(const struct fp_report_profile *profile);

#endif
