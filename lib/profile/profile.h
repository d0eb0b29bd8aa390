/* profile.h - --profile: what was live at the peak, who allocates most, and when.
 *
 * Context: inside malloc and free, with no lock held.
 */
#ifndef FP_PROFILE_H
#define FP_PROFILE_H

#include "lib/stack/stack.h"

/* Starts the profile if the options ask for one. Call once, before the first allocation. */
void fp_profile_start(void);

extern FP_HIDDEN bool fp_profiling;
void *fp_profile_count_allocation(void *data, fp_stack_id stack, size_t size);
void fp_profile_count_release(fp_stack_id stack, size_t size);

/* A block has gone live. After realloc, the old block must have been freed by now: to the program
 * the two are one. Returns data. */
FP_INLINE void *fp_profile_allocated(void *data, fp_stack_id stack, size_t size)
{
	if (FP_UNLIKELY(fp_profiling))
		return fp_profile_count_allocation(data, stack, size);
	return data;
}

/* A block from that stack is freed, or resized. An observer of frees would cost twice as much. */
FP_INLINE void fp_profile_released(fp_stack_id stack, size_t size)
{
	if (FP_UNLIKELY(fp_profiling))
		fp_profile_count_release(stack, size);
}

/* Records the profile so far, if there is one. snapshot is as in lib/record/profile.h. */
void fp_profile_record(uint32_t snapshot);

/* Bracket fork. A child's profile starts afresh, from the blocks that it inherits. */
void fp_profile_lock(void);
void fp_profile_unlock(void);
void fp_profile_forked(void);

#endif
