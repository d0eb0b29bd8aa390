/* nearest.h - find the block that a bad access was most likely meant for. */
#ifndef FP_DETECT_NEAREST_H
#define FP_DETECT_NEAREST_H

#include "lib/heap/block.h"
#include "lib/record/record.h"

/* Each may be absent. */
struct fp_clues {
	const ucontext_t *context;
	fp_stack_id stack;
	uintptr_t pointer; /* that the address was computed from */
};

/* Given the finding's address and sizes. False if no block is anywhere near. */
bool fp_nearest_block(const struct fp_finding *finding, const struct fp_clues *clues,
		      struct fp_block *block);

#endif
