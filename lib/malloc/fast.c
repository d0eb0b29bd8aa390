/* fast.c - the calls of malloc.h for an ordinary tiny block. Anything else, and anything wrong,
 * goes untouched to the general paths. */
#include "lib/heap/fast.h"
#include "lib/arch/x86_64/scrub.h"
#include "lib/control/sampling.h"
#include "lib/malloc/alloc.h"
#include "lib/malloc/free.h"
#include "lib/malloc/malloc.h"
#include "lib/malloc/realloc.h"
#include "lib/os/defer.h"
#include "lib/profile/profile.h"
#include "lib/stack/capture.h"

#include <string.h>

/* A stack whose site is still due its first guards needs a plan, which the general path makes. */
FP_INLINE void *take_unsampled(struct fp_thread *thread, size_t size, enum fp_family family,
			       bool zeroed, fp_stack_id stack)
{
	return FP_LIKELY(fp_sampling_is_settled(stack))
		       ? fp_fast_take(thread, size, family, zeroed, stack)
		       : NULL;
}

FP_INLINE void *alloc(size_t size, enum fp_family family, bool zeroed,
		      const struct fp_caller *caller)
{
	struct fp_thread *thread = fp_self;
	fp_stack_id stack = 0;

	if (FP_LIKELY(fp_fast_may_take(thread, size))) {
		stack = fp_capture(caller);
		void *data = take_unsampled(thread, size, family, zeroed, stack);
		if (FP_LIKELY(data))
			return fp_profile_allocated(data, stack, size);
	}
	return fp_scrub_frames(fp_alloc_general(
		&(struct fp_request){
			.size = size, .family = family, .zeroed = zeroed, .stack = stack },
		caller));
}

FP_SCRUBS_REGISTERS void *fp_malloc(size_t size, enum fp_family family,
				    const struct fp_caller *caller)
{
	fp_defer_begin();
	return fp_defer_end(alloc(size, family, false, caller));
}

FP_SCRUBS_REGISTERS void *fp_malloc_zeroed(size_t size, const struct fp_caller *caller)
{
	fp_defer_begin();
	return fp_defer_end(alloc(size, FP_FAMILY_MALLOC, true, caller));
}

FP_INLINE void release(void *pointer, size_t size, size_t align, enum fp_family family,
		       const struct fp_caller *caller)
{
	struct fp_thread *thread = fp_self;
	struct fp_leaving block;
	fp_stack_id stack = 0;

	if (!pointer)
		return;
	if (FP_LIKELY(fp_fast_find(thread, (uintptr_t)pointer, &block))) {
		stack = fp_capture(caller);

		struct fp_block_record record = *block.slot.record;
		bool claims_hold = (size == FP_UNSTATED || size == record.size) &&
				   (align == FP_UNSTATED || align == 0);
		if (FP_LIKELY(claims_hold && fp_fast_is_ordinary(&block, record, family) &&
			      fp_fast_put(thread, &block, record, 0, stack))) {
			fp_profile_released(record.alloc_stack, record.size);
			return;
		}
	}
	fp_free_general(&(struct fp_release){ (uintptr_t)pointer, size, align, family, stack },
			caller);
}

void fp_free(void *pointer, enum fp_family family, const struct fp_caller *caller)
{
	fp_defer_begin();
	release(pointer, FP_UNSTATED, FP_UNSTATED, family, caller);
	fp_defer_end(NULL);
}

void fp_free_sized(void *pointer, size_t size, size_t align, enum fp_family family,
		   const struct fp_caller *caller)
{
	fp_defer_begin();
	release(pointer, size, align, family, caller);
	fp_defer_end(NULL);
}

FP_INLINE void *resize(void *pointer, size_t size, const struct fp_caller *caller)
{
	struct fp_thread *thread = fp_self;
	struct fp_leaving old;

	if (!fp_fast_may_take(thread, size) || !fp_fast_find(thread, (uintptr_t)pointer, &old))
		return fp_scrub_frames(fp_realloc_general(pointer, size, 0, caller));

	fp_stack_id stack = fp_capture(caller);
	struct fp_block_record record = *old.slot.record;
	struct fp_block_record next = { .status = thread->live_status };
	if (record.type != next.type || !fp_fast_is_ordinary(&old, record, FP_FAMILY_MALLOC))
		return fp_scrub_frames(fp_realloc_general(pointer, size, stack, caller));

	/* To the program the two blocks are one, which the peak counts once. */
	thread->live_bytes -= (int64_t)record.size;
	void *data = take_unsampled(thread, size, FP_FAMILY_MALLOC, false, stack);
	thread->live_bytes += (int64_t)record.size;
	if (!data)
		return fp_scrub_frames(fp_realloc_general(pointer, size, stack, caller));

	size_t kept = FP_MIN(size, (size_t)record.size);
	memcpy(data, pointer, kept);
	if (fp_shadow_on)
		fp_shadow_copy((struct fp_range){ (uintptr_t)data, (uintptr_t)data + kept },
			       (uintptr_t)pointer);
	if (FP_LIKELY(fp_fast_put(thread, &old, record, kept, stack)))
		fp_profile_released(record.alloc_stack, record.size);
	else
		fp_free(pointer, FP_FAMILY_MALLOC, caller);
	return fp_profile_allocated(data, stack, size);
}

FP_SCRUBS_REGISTERS void *fp_realloc(void *pointer, size_t size, const struct fp_caller *caller)
{
	fp_defer_begin();
	return fp_defer_end(resize(pointer, size, caller));
}
