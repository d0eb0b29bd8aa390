/* request.h - number the allocations, and single out those that need attention.
 *
 * Threads draw numbers in batches, so they share no counter on the fast path; with one thread the
 * numbers are consecutive. Batches lengthen as the program allocates more, and the first request
 * of each is the sample that gets a guard page.
 */
#ifndef FP_HEAP_REQUEST_H
#define FP_HEAP_REQUEST_H

#include "lib/heap/thread.h"

#include <stdatomic.h>

struct fp_request {
	size_t size;
	size_t align; /* 0 unless the caller asked for one */
	size_t spare; /* room to grow into */
	enum fp_family family;
	unsigned moves;
	enum fp_block_type type; /* of the block that realloc replaces; or 0 for the thread's */
	bool zeroed;
	void *replaces; /* what realloc was given */
	fp_stack_id stack;
	/* Set by fp_request_admit(). */
	uint64_t number;
	bool sampled;
	uint64_t ordinal; /* among those from its stack, in a rerun */
};

/* A batch that has numbers below this was drawn before the latest mark, and is void. */
extern FP_HIDDEN _Atomic uint64_t fp_request_floor;

FP_INLINE bool fp_request_is_routine(const struct fp_thread *thread)
{
	return thread->next_request < thread->fast_end &&
	       thread->next_request >=
		       atomic_load_explicit(&fp_request_floor, memory_order_relaxed);
}

/* Numbers the request, and stops or checks the heap if that is due. False if it is to fail. */
bool fp_request_admit(struct fp_thread *thread, struct fp_request *request,
		      const struct fp_caller *caller);

/* Has a request been made to fail by --fail-alloc or --fail-each? */
bool fp_request_was_failed(void);

/* Counts a call towards fp_watch_check_every(), and checks the heap if that is due. */
void fp_request_tick(struct fp_thread *thread, const struct fp_caller *caller);

/* Requests below this take the general path, for recent.h. */
extern FP_HIDDEN _Atomic uint64_t fp_request_dated_until;
/* Makes that hold for about count more of them, and returns the number of the first. */
uint64_t fp_request_date_next(uint64_t count);
/* Has it held for every request since? */
bool fp_request_is_dating(void);

/* From now on every allocation and every free takes the general path. */
void fp_request_watch_all(void);

#endif
