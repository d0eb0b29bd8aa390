#include "lib/heap/heap.h"

#include "lib/heap/guarded/budget.h"
#include "lib/heap/large.h"

#include <sys/sysinfo.h>

bool fp_heap_disabled;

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

void fp_heap_forked(void)
{
	fp_request_forked();
	fp_thread_forget_totals();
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

bool fp_heap_is_valid(void)
{
	fp_heap_lock();
	bool valid = fp_arena_is_valid() && fp_slab_is_valid() && fp_budget_is_valid();
	fp_heap_unlock();
	return valid;
}
