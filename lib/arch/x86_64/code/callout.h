/* callout.h - how translated code calls the library, at any instruction and with all state kept.
 *
 * The code steps over the red zone and calls fp_callout_entry, which saves the general registers,
 * the flags and the low 128 bits of sixteen vectors. That is all that our own code can change, as
 * it is built without AVX. So a handler calls nothing in libc, and uses little stack, except
 * through fp_callout_deeply().
 */
#ifndef FP_ARCH_CALLOUT_H
#define FP_ARCH_CALLOUT_H

#include "lib/arch/x86_64/code/instruction.h"

/* It begins like a signal's context, and unwinders take it for one. */
struct fp_callout_frame {
	uintptr_t header[5];
	gregset_t registers; /* the handler sets the pc, so that stacks lead on from here */
	uint64_t vectors[16][2];
	uintptr_t flags;
	uintptr_t resume; /* at first, the address after the call */
};

/* Only its general registers exist. */
static inline ucontext_t *fp_callout_context(const struct fp_callout_frame *frame)
{
	return (ucontext_t *)frame;
}

void fp_callout_entry(void);

/* Call once, before any callout can happen. */
void fp_callout_start(void (*handler)(struct fp_callout_frame *frame));

/* Runs work on the stack that ends at top, with the rest of the processor's state saved, and with
 * the floating-point unit as the ABI has it at a call. A NULL top is the present stack. */
void fp_callout_deeply(void (*work)(void *argument), void *argument, void *top);

/* While a callout's handler runs, the program's state is in no form that a signal's handler could
 * be shown. Whoever blocks a signal for that reason notes it here, and the callout unblocks it. */
struct fp_callout_thread {
	struct fp_callout_frame *frame; /* NULL at other times */
	uint64_t postponed;
};
extern FP_HIDDEN _Thread_local volatile struct fp_callout_thread fp_callout_thread;

/* If the signal met a callout on its way in or out, takes the thread back to the call or on to
 * where it was returning, and returns true. */
bool fp_callout_leave(ucontext_t *context);

/* The same for a fault at address, which also ends a handler that has run out of stack. */
bool fp_callout_overflowed(ucontext_t *context, uintptr_t address);

#endif
