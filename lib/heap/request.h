/* request.h - number the allocations.
 *
 * Threads draw numbers in batches, so they share no counter on the fast path; with one thread the
 * numbers are consecutive. The fast path uses only as many of them as it has been allowed, so that
 * whoever must see a later request costs it nothing until then.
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
	/* Set as it is admitted. Of these the heap reads only the number. */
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

/* Uses up the thread's next number. */
uint64_t fp_request_number(struct fp_thread *thread);
/* The same in this thread, for something that is no block of ours. */
uint64_t fp_request_take_number(void);

/* How many numbers the thread has used, and those that had its state before it. */
static inline uint64_t fp_request_count(const struct fp_thread *thread)
{
	return thread->next_request - thread->skipped;
}

/* How many of the thread's requests come before this number; UINT64_MAX if it is past. */
static inline uint64_t fp_request_distance(const struct fp_thread *thread, uint64_t number)
{
	return number >= thread->next_request ? number - thread->next_request : UINT64_MAX;
}

/* Lets at most count more of the thread's requests take the fast path. */
void fp_request_allow_fast(struct fp_thread *thread, uint64_t count);
/* Makes every thread's next request take the general path, where it sees what has changed. */
void fp_request_interrupt_fast_paths(void);
/* From now on every allocation and every free takes the general path. */
void fp_request_close_fast_paths(void);
extern FP_HIDDEN bool fp_fast_paths_closed;

/* A request number above that of every block so far, in any thread, and not above that of any
 * later one. O(1). */
uint64_t fp_request_mark(void);

void fp_request_forked(void);
/* Blocks with a lower request number came through fork. */
uint64_t fp_request_first_own(void);

#endif
