#include "lib/record/events.h"

#include "lib/record/fields.h"

#include <sys/wait.h>
#include <time.h>

enum { NANOSECONDS = 1000000000 };

uint64_t fp_record_time(void)
{
	static _Atomic uint64_t latest;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);

	/* Under a seccomp filter the clock may have become a coarser one. */
	uint64_t time = (uint64_t)now.tv_sec * NANOSECONDS + (uint64_t)now.tv_nsec;
	uint64_t earliest = latest + 1;

	time = FP_MAX(time, earliest);
	latest = time;
	return time;
}

void fp_put_end(struct fp_encoder *out, const void *subject)
{
	const struct fp_end_event *end = subject;

	fp_put_number(out, (uint64_t)end->pid);
	fp_put_number(out, end->time);
	fp_put_number(out, (uint64_t)end->status);
	fp_put_number(out, (uint64_t)end->signal);
	fp_put_number(out, end->halted);
}

struct fp_end_event fp_end_of_child(int pid, int wait_status)
{
	int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;

	return (struct fp_end_event){ .pid = pid,
				      .time = fp_record_time(),
				      .status = signal ? FP_STATUS_SIGNAL + signal
						       : WEXITSTATUS(wait_status),
				      .signal = signal };
}

struct fp_end_event fp_get_end(struct fp_decoder in)
{
	struct fp_end_event end = { .pid = (int)fp_get_number(&in) };

	end.time = fp_get_number(&in);
	end.status = (int)fp_get_number(&in);
	end.signal = (uint8_t)fp_get_number(&in);
	end.halted = fp_get_number(&in);
	return end;
}

void fp_put_exec(struct fp_encoder *out, const void *subject)
{
	const struct fp_exec_event *exec = subject;

	fp_put_number(out, (uint64_t)exec->pid);
	fp_put_number(out, exec->time);
	fp_put_string(out, exec->unexamined);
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
