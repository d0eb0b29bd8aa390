#include "lib/record/events.h"

#include "lib/record/fields.h"

#include <time.h>

enum { NANOSECONDS = 1000000000 };

uint64_t fp_record_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
}

void fp_put_end(struct fp_encoder *out, const void *subject)
{
	const struct fp_end_event *end = subject;

	fp_put_number(out, (uint64_t)end->pid);
	fp_put_number(out, end->time);
	fp_put_number(out, (uint64_t)end->status);
}

void fp_put_unchecked(struct fp_encoder *out, const void *subject)
{
	const struct fp_unchecked_event *unchecked = subject;

	fp_put_number(out, (uint64_t)unchecked->pid);
	fp_put_string(out, unchecked->executable);
	fp_put_string(out, unchecked->cause);
}

#define GET(member) finding->member = (__typeof__(finding->member))fp_get_number(in);

bool fp_get_finding(struct fp_decoder *in, struct fp_finding *finding)
{
	*finding = (struct fp_finding){ 0 };
	FP_FINDING_FIELDS(GET)
	finding->message = fp_get_string(in);
	finding->focus = fp_get_string(in);
	return finding->kind < FP_KIND_COUNT && finding->detected < FP_DETECTED_COUNT &&
	       finding->access < FP_ACCESS_COUNT && finding->leak.leak_class < FP_LEAK_COUNT;
}
