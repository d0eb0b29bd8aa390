#include "lib/malloc/free.h"

#include "lib/control/watch.h"
#include "lib/detect/fence/damage.h"
#include "lib/heap/free.h"
#include "lib/heap/heap.h"
#include "lib/heap/user_protected.h"
#include "lib/malloc/bypass.h"
#include "lib/malloc/start.h"
#include "lib/profile/profile.h"

#include <errno.h>

bool fp_free_resolve(const struct fp_release *release, struct fp_block *block)
{
	if (!fp_block_at(release->pointer, block)) {
		fp_misuse_not_a_block(release, NULL);
		return false;
	}
	if (block->data != release->pointer || block->record->state != FP_STATE_LIVE)
		return fp_misuse_not_a_block(release, block);
	fp_misuse_check_claims(release, block);
	return true;
}

bool fp_free_begin(struct fp_thread *thread, const struct fp_block *block, size_t kept,
		   fp_stack_id stack)
{
	if (block->record->user_protected)
		fp_user_protected_lift(block);
	fp_damage_report(block, FP_DETECTED_FREE, stack);
	if (fp_heap_claim(thread, block, kept, stack)) {
		fp_profile_released(block->record->alloc_stack, block->size);
		return true;
	}
	fp_misuse_not_a_block(&(struct fp_release){ block->data, .stack = stack }, block);
	return false;
}

void fp_free_general(struct fp_release *release, const struct fp_caller *caller)
{
	if (FP_UNLIKELY(fp_heap_disabled)) {
		fp_bypass_free((void *)release->pointer);
		return;
	}

	int saved = errno;
	struct fp_thread *thread = fp_malloc_enter();
	struct fp_block block;

	if (!release->stack)
		release->stack = fp_stack_capture(caller);
	fp_watch_count_call(caller);
	if (fp_free_resolve(release, &block) && fp_free_begin(thread, &block, 0, release->stack))
		fp_heap_put(thread, &block, release->stack);
	fp_thread_leave(thread);
	errno = saved;
}
