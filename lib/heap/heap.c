/* heap.c - what concerns all parts of the heap at once. */
#include "lib/detect/fence/damage.h"
#include "lib/heap/guarded/guarded.h"
#include "lib/heap/inspect.h"
#include "lib/heap/large.h"
#include "lib/malloc/bypass.h"

#include <sys/sysinfo.h>

void fp_heap_lock(void)
{
	fp_thread_lock();
	fp_guard_lock();
	fp_large_lock();
	fp_slab_lock();
	fp_arena_lock();
}

void fp_heap_unlock(void)
{
	fp_arena_unlock();
	fp_slab_unlock();
	fp_large_unlock();
	fp_guard_unlock();
	fp_thread_unlock();
}

bool fp_heap_release_memory(size_t wanted)
{
	struct sysinfo machine;

	/* A request for more memory than exists is no reason to forget the freed blocks. */
	if (sysinfo(&machine) == 0 &&
	    wanted / machine.mem_unit > machine.totalram + machine.totalswap)
		return false;

	struct fp_thread *thread = fp_thread_enter();
	if (thread)
		fp_cache_flush(&thread->cache);
	fp_thread_leave(thread);
	while (fp_slab_reclaim())
		continue;
	fp_large_flush();
	fp_arena_trim(&fp_plain_arena);
	fp_guard_release_memory();
	return true;
}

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

	for (uintptr_t cursor = 1; cursor && !fp_bypassed;) {
		if (find_damage(&cursor, &block))
			damaged += fp_damage_report(&block, FP_DETECTED_SCAN,
						    caller ? fp_stack_capture(caller) : 0) != 0;
	}
	return damaged;
}
