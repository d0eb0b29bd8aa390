#include "lib/heap/recent.h"

#include <sys/single_threaded.h>

enum { LONG_WALK = 65536, RECORDS_PER_DATED_REQUEST = 4 };

static uint64_t dated_from; /* under fp_heap_lock() */

struct walk {
	uint64_t since;
	void (*visit)(struct fp_span *span, void *context);
	void *context;
};

static void count_records(struct fp_span *span, void *count)
{
	*(size_t *)count += span->slots;
}

static void date_from_records(struct fp_span *span, void *unused)
{
	uint64_t newest = 0;

	(void)unused;
	for (size_t i = 0; i < span->slots; i++)
		if (span->records[i].state == FP_STATE_LIVE)
			newest = FP_MAX(newest, (uint64_t)span->records[i].request);
	atomic_store_explicit(&span->newest, newest, memory_order_relaxed);
}

static void start_dating(void)
{
	size_t records = 0;

	dated_from = UINT64_MAX;
	fp_span_each(count_records, &records);
	if (records < LONG_WALK)
		return;
	dated_from = fp_request_date_next(records / RECORDS_PER_DATED_REQUEST);
	/* Another thread might be about to write a record with an earlier number. */
	if (__libc_single_threaded) {
		fp_span_each(date_from_records, NULL);
		dated_from = 0;
	}
}

static void visit_if_recent(struct fp_span *span, void *context)
{
	const struct walk *walk = context;

	if (walk->since < dated_from || span->newest >= walk->since)
		walk->visit(span, walk->context);
}

void fp_span_each_since(uint64_t since, void (*visit)(struct fp_span *span, void *context),
			void *context)
{
	fp_heap_lock();
	/* From the start of the program every span is recent, and dates would be no help. */
	if (since && !fp_request_is_dating())
		start_dating();
	fp_span_each(visit_if_recent, &(struct walk){ since, visit, context });
	fp_heap_unlock();
}
