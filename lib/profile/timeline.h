/* timeline.h - live bytes over time, in a fixed space.
 *
 * The run is cut into equal intervals. When it outlasts them, neighbours are merged and the
 * intervals become twice as long. Each keeps its highest value, so no spike is lost.
 * Locking: as ledger.h.
 */
#ifndef FP_PROFILE_TIMELINE_H
#define FP_PROFILE_TIMELINE_H

#include "lib/record/profile.h"

#define FP_TIMELINE_INTERVALS 256
/* The highest and the last value of each interval, and the two ends. */
#define FP_TIMELINE_POINTS (2 * FP_TIMELINE_INTERVALS + 2)

struct fp_timeline_interval {
	uint64_t highest, last;
};

struct fp_timeline {
	uint64_t start_ticks, start_time;
	unsigned shift; /* an interval is 1 << shift ticks long */
	size_t current; /* the later intervals are not filled in */
	struct fp_timeline_interval intervals[FP_TIMELINE_INTERVALS];
};

void fp_timeline_start(struct fp_timeline *timeline, uint64_t bytes);

/* values are of the time since the previous sample. They count as having been reached just now. */
void fp_timeline_sample(struct fp_timeline *timeline, struct fp_timeline_interval values);

/* Returns the number of points. The last of them is now. */
size_t fp_timeline_read(const struct fp_timeline *timeline,
			struct fp_point points[static FP_TIMELINE_POINTS]);

#endif
