#include "lib/heap/request.h"

#include "lib/control/rerun/rerun.h"
#include "lib/heap/free.h"
#include "lib/heap/inspect.h"
#include "lib/options/options.h"

#include <signal.h>

enum {
	ALL_SAMPLED = 4096, /* every block of a small program */
	THINNING = 256,	    /* after that, batches of about this fraction of the requests so far */
	LONG_BATCH = 8192
};

_Atomic uint64_t fp_request_floor, fp_request_dated_until;
static _Atomic uint64_t next_batch = 1;
static uint64_t first_own;
static unsigned check_interval;
static fp_request_vetter *_Atomic vetter;
static bool all_watched, one_failed;

/* The lengths vary, or a loop might show the sample the same allocation every time. */
static uint64_t batch_length(uint64_t start)
{
	uint64_t shortest = FP_MIN(start / THINNING, LONG_BATCH);

	return start < ALL_SAMPLED ? 1 : shortest + fp_hash_mix(0, start) % shortest;
}

static void stop_short_of(struct fp_thread *thread, uint64_t number)
{
	if (number >= thread->next_request)
		thread->fast_end = FP_MIN(thread->fast_end, number);
}

static void set_fast_end(struct fp_thread *thread)
{
	bool dated = thread->next_request < fp_request_dated_until;

	thread->fast_end = all_watched || dated || thread->fail_in ? 0 : thread->batch_end;
	stop_short_of(thread, fp_options.break_at);
	stop_short_of(thread, fp_options.fail_alloc);
}

/* Draws a batch if the thread has no number left, and says whether it did. */
static bool draw_batch(struct fp_thread *thread)
{
	if (thread->next_request < thread->batch_end && thread->next_request >= fp_request_floor)
		return false;

	uint64_t length = batch_length(next_batch);
	thread->next_request = atomic_fetch_add(&next_batch, length);
	thread->batch_end = thread->next_request + length;
	fp_thread_settle(thread);
	return true;
}

void fp_request_tick(struct fp_thread *thread, const struct fp_caller *caller)
{
	if (check_interval && ++thread->unchecked >= check_interval) {
		thread->unchecked = 0;
		fp_fence_check_all(caller);
	}
}

bool fp_request_admit(struct fp_thread *thread, struct fp_request *request,
		      const struct fp_caller *caller)
{
	request->sampled = draw_batch(thread);
	request->number = thread->next_request++;

	bool fails = request->number == fp_options.fail_alloc;
	if (FP_UNLIKELY(fp_rerun_state) && !fp_rerun_admit(request))
		fails = true;
	if (fails)
		one_failed = true;
	if (thread->fail_in && --thread->fail_in == 0)
		fails = true;
	set_fast_end(thread);
	fp_request_tick(thread, caller);
	if (request->number == fp_options.break_at)
		(void)raise(SIGTRAP);
	return !fails && (!vetter || vetter(request->replaces, request->size, request->number,
					    request->stack));
}

bool fp_request_was_failed(void)
{
	return one_failed;
}

uint64_t fp_request_take_number(void)
{
	struct fp_thread *thread = fp_thread_enter();
	if (!thread)
		return next_batch++;

	draw_batch(thread);
	uint64_t number = thread->next_request++;
	set_fast_end(thread);
	fp_thread_leave(thread);
	return number;
}

static uint64_t raise_floor(uint64_t mark)
{
	uint64_t floor = fp_request_floor;

	while (floor < mark && !atomic_compare_exchange_weak(&fp_request_floor, &floor, mark))
		continue;
	return mark;
}

uint64_t fp_request_date_next(uint64_t count)
{
	fp_request_dated_until = next_batch + count;
	return raise_floor(next_batch);
}

bool fp_request_is_dating(void)
{
	return next_batch <= fp_request_dated_until;
}

uint64_t fp_request_mark(void)
{
	struct fp_thread *thread = fp_thread_enter();
	uint64_t mark = next_batch;

	/* The holder of the latest batch may keep it, and with it consecutive numbers. */
	if (thread && thread->batch_end == mark && thread->next_request >= fp_request_floor)
		mark = thread->next_request;
	fp_thread_leave(thread);
	return raise_floor(mark);
}

void fp_heap_forked(void)
{
	first_own = fp_request_mark();
	one_failed = false; /* a death test may follow a failure that was handled well */
	fp_thread_forget_totals();
}

uint64_t fp_request_first_own(void)
{
	return first_own;
}

/* Makes every thread's next request take the general path, where it sees what has changed. */
static void alert_threads(void)
{
	fp_request_mark();
	fp_self->fast_end = 0;
}

void fp_request_watch_all(void)
{
	all_watched = true;
	fp_frees_watched = true;
	alert_threads();
}

void fp_failure_vet_requests(fp_request_vetter *vet)
{
	vetter = vet;
	fp_request_watch_all();
}

void fp_failure_after(uint64_t count)
{
	struct fp_thread *thread = fp_thread_enter();

	if (thread) {
		thread->fail_in = count + 1;
		set_fast_end(thread);
	}
	fp_thread_leave(thread);
}

uint64_t fp_watch_break_at(uint64_t request)
{
	fp_options_load();

	uint64_t previous = fp_options.break_at;
	fp_options.break_at = request;
	alert_threads();
	return previous;
}

void fp_watch_check_every(unsigned interval)
{
	check_interval = interval;
	if (interval)
		fp_request_watch_all();
}
