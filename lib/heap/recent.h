/* recent.h - find the newest blocks of a large heap without reading every record.
 *
 * The fast path cannot afford to note in a span that it has a new block. So after a long walk the
 * next requests take the general path, which does, until that has cost about as much as another
 * walk would.
 *
 * Invariant, while requests are being dated:
 *   R1  span->newest >= the request number of each live block in span, from a known number on.
 */
#ifndef FP_HEAP_RECENT_H
#define FP_HEAP_RECENT_H

#include "lib/heap/request.h"

/* As fp_span_each(), but may leave out spans with no live block from request since on. Takes
 * fp_heap_lock(). */
void fp_span_each_since(uint64_t since, void (*visit)(struct fp_span *span, void *context),
			void *context);

/* For each block that the general path makes. */
static inline void fp_span_date(struct fp_span *span, uint64_t request)
{
	if (request >= fp_request_dated_until)
		return;

	uint64_t newest = span->newest;
	while (newest < request && !atomic_compare_exchange_weak(&span->newest, &newest, request))
		continue;
}

#endif
