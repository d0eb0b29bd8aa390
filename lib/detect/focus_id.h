/* focus_id.h - the ID of --focus, which tells a rerun how to catch damage as it is done.
 *
 * In hexadecimal: 12 digits of the allocation stack's hash, one for the side and the alignment
 * that the guard needs, and the damaged block's request number.
 */
#ifndef FP_DETECT_FOCUS_ID_H
#define FP_DETECT_FOCUS_ID_H

#include "lib/heap/block.h"

#define FP_FOCUS_SIZE 32

/* The ID for damage at address, in id; NULL if the slot never held a block. */
const char *fp_focus_id(char id[static FP_FOCUS_SIZE], const struct fp_block *block,
			uintptr_t address);

struct fp_focus {
	bool before, exact;
	uint64_t from_request, to_request; /* the damaged block is one of these */
};

/* Does --focus name this stack? */
bool fp_focus_on(fp_stack_id stack, struct fp_focus *focus);

#endif
