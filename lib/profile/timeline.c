#include "lib/profile/timeline.h"

#include "lib/arch/x86_64/ticks.h"
#include "lib/record/events.h"

/* About a microsecond. */
enum { FIRST_SHIFT = 12 };

void fp_timeline_start(struct fp_timeline *timeline, uint64_t bytes)
{
	timeline->start_time = fp_record_time();
	timeline->start_ticks = fp_ticks();
	timeline->shift = FIRST_SHIFT;
	timeline->current = 0;
	timeline->intervals[0] = (struct fp_timeline_interval){ bytes, bytes };
}

static uint64_t ticks_since_start(const struct fp_timeline *timeline)
{
	uint64_t now = fp_ticks();

	return now - FP_MIN(now, timeline->start_ticks);
}

static struct fp_timeline_interval join(struct fp_timeline_interval earlier,
					struct fp_timeline_interval later)
{
	return (struct fp_timeline_interval){ FP_MAX(earlier.highest, later.highest), later.last };
}

static void merge_neighbours(struct fp_timeline *timeline)
{
	struct fp_timeline_interval *intervals = timeline->intervals;

	for (size_t i = 0; i <= timeline->current; i++)
		intervals[i / 2] = i % 2 ? join(intervals[i / 2], intervals[i]) : intervals[i];
	timeline->current /= 2;
	timeline->shift++;
}

void fp_timeline_sample(struct fp_timeline *timeline, struct fp_timeline_interval values)
{
	struct fp_timeline_interval *intervals = timeline->intervals;
	uint64_t ticks = ticks_since_start(timeline);

	while (ticks >> timeline->shift >= FP_TIMELINE_INTERVALS)
		merge_neighbours(timeline);
	for (; timeline->current < ticks >> timeline->shift; timeline->current++) {
		uint64_t steady = intervals[timeline->current].last;

		intervals[timeline->current + 1] = (struct fp_timeline_interval){ steady, steady };
	}
	intervals[timeline->current] = join(intervals[timeline->current], values);
}

size_t fp_timeline_read(const struct fp_timeline *timeline,
			struct fp_point points[static FP_TIMELINE_POINTS])
{
	uint64_t now = fp_record_time();
	uint64_t elapsed = now - FP_MIN(now, timeline->start_time);
	double intervals = (double)ticks_since_start(timeline) / (double)(1ULL << timeline->shift);
	double length = (double)elapsed / FP_MAX(intervals, (double)timeline->current + 1);
	size_t count = 1;

	points[0] = (struct fp_point){ 0, 0 };
	for (size_t i = 0; i <= timeline->current; i++) {
		const struct fp_timeline_interval *interval = &timeline->intervals[i];
		uint64_t start = (uint64_t)(length * (double)i);

		if (interval->highest != points[count - 1].bytes)
			points[count++] = (struct fp_point){ start, interval->highest };
		if (interval->last != interval->highest)
			points[count++] = (struct fp_point){ (uint64_t)(length * (double)(i + 1)),
							     interval->last };
	}
	points[count] = (struct fp_point){ FP_MAX(elapsed, points[count - 1].nanoseconds),
					   points[count - 1].bytes };
	return count + 1;
}
