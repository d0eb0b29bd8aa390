/* fault.h - what the faulting instruction was doing. Signal-safe. */
#ifndef FP_ARCH_FAULT_H
#define FP_ARCH_FAULT_H

#include "lib/base/base.h"

#include <signal.h>
#include <ucontext.h>

/* Linux gives a trap number with each SIGSEGV or SIGBUS that an instruction causes. */
static inline bool fp_fault_lacks_codes(const ucontext_t *context)
{
	return context->uc_mcontext.gregs[REG_TRAPNO] == 0;
}

/* Fills in what the functions below read. Zydis must be bound. */
void fp_fault_supply_codes(const siginfo_t *info, ucontext_t *context);

/* Of a page fault. */
static inline bool fp_fault_is_write(const ucontext_t *context)
{
	enum { WRITE = 2 };

	return context->uc_mcontext.gregs[REG_ERR] & WRITE;
}

/* An address outside the canonical range faults without saying what it was. */
static inline bool fp_fault_hides_address(const ucontext_t *context)
{
	enum { STACK_SEGMENT = 12, GENERAL_PROTECTION = 13 };
	greg_t trap = context->uc_mcontext.gregs[REG_TRAPNO];

	return trap == STACK_SEGMENT || trap == GENERAL_PROTECTION;
}

/* The values that the instruction uses as pointers. Other registers may hold anything.
 */
struct fp_fault_pointers {
	uintptr_t values[4];
	size_t count;
	uintptr_t source; /* where a jump or call read its target, if that is the last of them */
};

/* Gives the instruction at address, if it is no longer what memory holds there. */
typedef bool fp_instruction_reader(uintptr_t address, uint8_t bytes[static 16]);

/* Needs fp_embed_zydis(), and a few kilobytes of stack. */
struct fp_fault_pointers fp_fault_pointers(const ucontext_t *context, fp_instruction_reader *read);

#endif
