#include "lib/detect/fence/check.h"

#include "lib/detect/fence/damage.h"
#include "lib/heap/guarded/guarded.h"
#include "lib/heap/heap.h"

/* Finds the first damaged block from *cursor on, in the next span only, and moves the cursor past
 * what it has seen. The cursor is 0 at the end of the heap. */
static bool find_damage(uintptr_t *cursor, struct fp_block *block)
{
	bool found = false;

	fp_guard_lock();
	fp_arena_lock();
	struct fp_run *run = fp_run_from(*cursor);
	if (run) {
		struct fp_span *span = &run->span;
		size_t index = *cursor > span->first ? fp_span_index(span, *cursor) : 0;

		index = fp_span_find_damage(span, index);
		found = index < span->slots;
		if (found)
			*block = fp_span_block(span, index);
		*cursor = index + 1 < span->slots ? span->first + (index + 1) * span->slot_size
						  : run->end;
	} else {
		*cursor = 0;
	}
	fp_arena_unlock();
	fp_guard_unlock();
	return found;
}

size_t fp_fence_check_all(const struct fp_caller *caller)
{
	size_t damaged = 0;
	struct fp_block block;

	FP_ASSERT(fp_heap_is_valid());
	for (uintptr_t cursor = 1; cursor && !fp_heap_disabled;) {
		if (find_damage(&cursor, &block))
			damaged += fp_damage_mend_reported(&block) ||
				   fp_damage_report(&block, FP_DETECTED_SCAN,
						    caller ? fp_stack_capture(caller) : 0) != 0;
	}
	return damaged;
}
