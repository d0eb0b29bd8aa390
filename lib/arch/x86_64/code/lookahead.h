/* lookahead.h - will the unset bytes that an instruction is about to load decide anything?
 *
 * The next instructions are executed on a model of the processor, which starts from the thread's
 * real registers and follows the unset bits through registers, stack slots, calls and returns. It
 * gives up on whatever it does not model, and where compilers speculate: at `and` and `or` of two
 * variables, and at a conditional move that merely may choose the value. So it can miss a decision,
 * but one that it finds does happen, unless another thread intervenes.
 */
#ifndef FP_ARCH_LOOKAHEAD_H
#define FP_ARCH_LOOKAHEAD_H

#include "lib/arch/x86_64/code/instruction.h"
#include "lib/finding/kind.h"

#define FP_LOOKAHEAD_CALLS 8
#define FP_LOOKAHEAD_BYTES 16
#define FP_LOOKAHEAD_COPIES 4

/* Gets the program's own bytes at address. False outside the code that is checked. */
typedef bool fp_code_reader(uintptr_t address, uint8_t bytes[static FP_LONGEST_INSTRUCTION + 1]);

struct fp_lookahead {
	const ucontext_t *context; /* at the load, or earlier in its basic block */
	uintptr_t load;
	uintptr_t address;
	uint32_t unset; /* a bit for each of FP_LOOKAHEAD_BYTES from address on */
	uint8_t fill;
	fp_code_reader *read_code;
};

/* A store of bytes that are wholly unset, and unchanged. */
struct fp_unset_copy {
	uintptr_t pc, address;
	uint32_t unset;
};

struct fp_decision {
	enum fp_use use;  /* FP_USE_NONE if there is none */
	bool may_vary;	  /* the answer rests on data, or on who called */
	uintptr_t source; /* the first of the unset bytes that decide */
	size_t size;
	/* The stack there is the context's without that many frames, under these: the deciding
	 * instruction, and the calls that lead to it. */
	size_t frames_left, pc_count;
	uintptr_t pcs[FP_LOOKAHEAD_CALLS + 1];
	/* The first that come before the decision, or instead; not those to the stack. */
	struct fp_unset_copy copies[FP_LOOKAHEAD_COPIES];
	size_t copy_count;
	/* If there is no decision, a library's function may yet get source's bytes in a number. */
	uintptr_t returns_to; /* 0 if none does */
	uint32_t number;      /* its low bits */
};

void fp_lookahead_run(const struct fp_lookahead *start, struct fp_decision *decision);

/* The context is at a comparison. Is the branch on that one of those of moot.h? */
bool fp_lookahead_is_moot(const ucontext_t *context, fp_code_reader *read_code);

#endif
