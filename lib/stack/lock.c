#include "lib/stack/lock.h"

#include "lib/arch/x86_64/switch.h"
#include "lib/os/lock.h"
#include "lib/os/meta.h"
#include "lib/os/signals.h"

enum { FIRST_CHUNK = 2048, LARGEST_CHUNK = 128 * 1024, STACK_SIZE = 128 * 1024 };

static struct fp_lock lock;
static _Thread_local volatile bool held;

void fp_tables_lock(void)
{
	held = true;
	fp_lock_acquire(&lock, FP_RANK_STACK);
}

void fp_tables_unlock(void)
{
	fp_lock_release(&lock);
	held = false;
}

bool fp_tables_are_locked(void)
{
	return held;
}

bool fp_tables_try_lock(void)
{
	if (fp_lock_any_held())
		return false;
	fp_tables_lock();
	return true;
}

void fp_tables_try_run(void (*work)(void *argument), void *argument)
{
	static _Alignas(max_align_t) char stack[STACK_SIZE + FP_STACK_HEADROOM];

	if (!fp_tables_try_lock())
		return;

	/* If we are on the alternate stack, the kernel would put another signal's frame over ours.
	 */
	uint64_t mask = fp_signals_block(~FP_FAULT_SIGNALS);
	fp_call_on_stack(argument, work, stack + STACK_SIZE);
	fp_signals_restore(mask);
	fp_tables_unlock();
}

void *fp_tables_keep(size_t size, size_t align)
{
	static uintptr_t next, end;
	static size_t chunk = FIRST_CHUNK;
	uintptr_t start = fp_align_up(next, align);

	if (start + size > end) {
		size_t length = FP_MAX(size, chunk);

		start = (uintptr_t)fp_meta_alloc(length);
		if (!start)
			return NULL;
		end = start + length;
		chunk = FP_MIN(2 * chunk, LARGEST_CHUNK);
	}
	next = start + size;
	return (void *)start;
}
