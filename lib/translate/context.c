#include "lib/translate/context.h"

#include "lib/arch/x86_64/page.h"
#include "lib/os/memory.h"
#include "lib/os/signals.h"
#include "lib/translate/translate.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum { STACKS = 64, UNLOCKED = 0, LOCKED, AWAITED };
#define STACK_SIZE (256 * FP_KIB)
#define WORKSPACE_SIZE (1024 * FP_MIB)
/* Enough for all but the few largest functions of a program, whose pages go back to the kernel. */
#define WORKSPACE_KEPT (256 * FP_KIB)

/* The kernel clears its page in a forked child, in which the threads that held these do not exist.
 */
static struct claims {
	atomic_uint lock;
	_Atomic uint64_t stacks;
} * claims;

static char *stacks;
static char *workspace, *workspace_next;
static _Thread_local bool holds_lock;

bool fp_translator_prepare(void)
{
	char *start = fp_memory_map_sparse(0, FP_PAGE + STACKS * STACK_SIZE + WORKSPACE_SIZE,
					   PROT_READ | PROT_WRITE);

	if (!start)
		return false;
	madvise(start, FP_PAGE, MADV_WIPEONFORK);
	claims = (struct claims *)start;
	stacks = start + FP_PAGE;
	workspace = stacks + STACKS * STACK_SIZE;
	return true;
}

bool fp_translator_lock(void)
{
	unsigned expected = UNLOCKED;

	if (holds_lock)
		return false;
	if (!atomic_compare_exchange_strong(&claims->lock, &expected, LOCKED))
		while (atomic_exchange(&claims->lock, AWAITED) != UNLOCKED)
			syscall(SYS_futex, &claims->lock, FUTEX_WAIT_PRIVATE, AWAITED, NULL);
	holds_lock = true;
	return true;
}

void fp_translator_unlock(void)
{
	holds_lock = false;
	if (atomic_exchange(&claims->lock, UNLOCKED) == AWAITED)
		syscall(SYS_futex, &claims->lock, FUTEX_WAKE_PRIVATE, 1);
}

void *fp_workspace_take(size_t size)
{
	size = fp_align_up(size, 2 * sizeof(uintptr_t));
	workspace_next += size;
	return workspace_next - size;
}

void fp_workspace_reset(void)
{
	fp_memory_discard((struct fp_range){ (uintptr_t)workspace + WORKSPACE_KEPT,
					     (uintptr_t)workspace_next });
	workspace_next = workspace;
}

/* The last is used first: it adjoins the workspace, and shares its page tables. */
static unsigned take_stack(void)
{
	for (;;) {
		uint64_t taken = claims->stacks;
		unsigned stack = ~taken ? fp_log2(~taken) : 0;

		if (~taken && atomic_compare_exchange_weak(&claims->stacks, &taken,
							   taken | UINT64_C(1) << stack))
			return stack;
		if (!~taken)
			syscall(SYS_sched_yield);
	}
}

/* Signals are held back before the stack changes: on a handler's alternate stack, the kernel would
 * put the next signal's frame over the present one. */
void fp_translate_deeply(void (*work)(void *argument), void *argument)
{
	int saved = errno;
	uint64_t mask = fp_signals_hold();
	unsigned stack = take_stack();

	fp_callout_deeply(work, argument, stacks + (stack + 1) * STACK_SIZE);
	claims->stacks &= ~(UINT64_C(1) << stack);
	fp_signals_restore(mask);
	errno = saved;
}
