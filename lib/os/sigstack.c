#include "lib/os/sigstack.h"

#include "lib/arch/x86_64/switch.h"
#include "lib/os/lock.h"
#include "lib/os/memory.h"

#define STACK_SIZE (256 * FP_KIB)
#define SPARES 8

static const stack_t no_stack = { .ss_flags = SS_DISABLE };
static char alternate[STACK_SIZE];
static void *_Atomic spares[SPARES];

void fp_sigstack_offer(void)
{
	stack_t old;

	if (sigaltstack(&(stack_t){ .ss_sp = alternate, .ss_size = STACK_SIZE }, &old) == 0 &&
	    !(old.ss_flags & SS_DISABLE))
		sigaltstack(&old, NULL);
}

void fp_sigstack_hide(stack_t *stack)
{
	if (stack->ss_sp == alternate)
		*stack = no_stack;
}

static void *take_stack(void)
{
	for (size_t i = 0; i < SPARES; i++) {
		void *stack = atomic_exchange(&spares[i], NULL);
		if (stack)
			return stack;
	}
	return fp_memory_map(STACK_SIZE);
}

static void give_back(void *stack)
{
	for (size_t i = 0; i < SPARES && stack; i++)
		stack = atomic_exchange(&spares[i], stack);
	if (stack)
		fp_memory_unmap(stack, STACK_SIZE);
}

struct job {
	void (*work)(void *argument);
	void *argument;
};

/* Once we have left the alternate stack the kernel takes it to be free, and would put the frame of
 * a nested signal over the live one. */
static void run_without_alternate(void *argument)
{
	const struct job *job = argument;
	stack_t old;

	sigaltstack(&no_stack, &old);
	job->work(job->argument);
	sigaltstack(&old, NULL);
}

void fp_sigstack_run(void (*work)(void *argument), void *argument, const ucontext_t *context)
{
	struct job job = { work, argument };
	char *stack = fp_lock_any_held() ? NULL : take_stack();

	if (!stack) {
		work(argument);
		return;
	}
	if ((uintptr_t)&job - (uintptr_t)context->uc_stack.ss_sp < context->uc_stack.ss_size)
		fp_call_on_stack(&job, run_without_alternate,
				 stack + STACK_SIZE - FP_STACK_HEADROOM);
	else
		fp_call_on_stack(argument, work, stack + STACK_SIZE - FP_STACK_HEADROOM);
	give_back(stack);
}
