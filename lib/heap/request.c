#include "lib/heap/request.h"

enum {
	UNBATCHED = 4096, /* so that in a small program the numbers of all threads are in order */
	BATCH_FRACTION = 64, /* after that, a batch is this part of the requests so far */
	LONGEST_BATCH = 8192
};

_Atomic uint64_t fp_request_floor;
bool fp_fast_paths_closed;
static _Atomic uint64_t next_batch = 1;
static uint64_t first_own;

static void draw_batch(struct fp_thread *thread)
{
	uint64_t drawn = next_batch;
	uint64_t length = drawn < UNBATCHED ? 1 : FP_MIN(drawn / BATCH_FRACTION, LONGEST_BATCH);
	uint64_t start = atomic_fetch_add(&next_batch, length);

	thread->fast_end = 0;
	thread->skipped += start - thread->next_request;
	thread->next_request = start;
	thread->batch_end = start + length;
	fp_thread_settle(thread);
}

uint64_t fp_request_number(struct fp_thread *thread)
{
	if (thread->next_request >= thread->batch_end || thread->next_request < fp_request_floor)
		draw_batch(thread);
	return thread->next_request++;
}

uint64_t fp_request_take_number(void)
{
	struct fp_thread *thread = fp_thread_enter();
	uint64_t number = thread ? fp_request_number(thread) : next_batch++;

	fp_thread_leave(thread);
	return number;
}

void fp_request_allow_fast(struct fp_thread *thread, uint64_t count)
{
	count = FP_MIN(count, thread->batch_end - thread->next_request);
	thread->fast_end = fp_fast_paths_closed ? 0 : thread->next_request + count;
}

static uint64_t raise_floor(uint64_t mark)
{
	uint64_t floor = fp_request_floor;

	while (floor < mark && !atomic_compare_exchange_weak(&fp_request_floor, &floor, mark))
		continue;
	return mark;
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

void fp_request_interrupt_fast_paths(void)
{
	fp_request_mark();
	fp_self->fast_end = 0;
}

void fp_request_close_fast_paths(void)
{
	fp_fast_paths_closed = true;
	fp_request_interrupt_fast_paths();
}

void fp_request_forked(void)
{
	first_own = fp_request_mark();
}

uint64_t fp_request_first_own(void)
{
	return first_own;
}
