/* sampling.h - which blocks get a guard page, and on which side.
 *
 * By default: a sample that thins as the program allocates more, the first few blocks of each
 * allocation site (the top frames of a stack), and the large blocks. System code, and code whose
 * loads and stores are checked, gets fewer of all three. Only counts decide, so a deterministic
 * program is guarded alike in every run.
 */
#ifndef FP_CONTROL_SAMPLING_H
#define FP_CONTROL_SAMPLING_H

#include "lib/heap/guarded/guarded.h"

/* A bit for each stack whose site has had its guards. */
extern FP_HIDDEN _Atomic uint8_t fp_settled_stacks[((size_t)1 << FP_STACK_ID_BITS) / 8];

/* If so, a small block from this stack needs a guard only if it is a sample. */
FP_INLINE bool fp_sampling_is_settled(fp_stack_id stack)
{
	return atomic_load_explicit(&fp_settled_stacks[stack / 8], memory_order_relaxed) >>
		       stack % 8 &
	       1;
}

/* Is the request that the thread has just numbered a sample? */
bool fp_sampling_is_due(const struct fp_thread *thread, uint64_t number);
/* How many of the thread's requests come before its next sample. */
uint64_t fp_sampling_distance(const struct fp_thread *thread);

/* Must a block that keeps growing go without spare room, and so move every time, for its guard to
 * lie at its end? */
bool fp_sampling_forbids_spare(const struct fp_request *request);

/* False if the request should go without a guard. */
bool fp_sampling_plan(const struct fp_request *request, struct fp_guard_plan *plan);

#endif
