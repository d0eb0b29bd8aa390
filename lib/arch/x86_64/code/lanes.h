/* lanes.h - the bytes that a masked, scattered or string instruction is about to touch. */
#ifndef FP_ARCH_LANES_H
#define FP_ARCH_LANES_H

#include "lib/arch/x86_64/code/callout.h"

/* A run of elements of one size. */
struct fp_touch {
	uintptr_t address;
	size_t size, element;
	enum fp_role role;
	uintptr_t copied_from; /* of a store; or 0 */
};

/* Calls visit for each run until it returns false, and returns whether it never did. Context: as a
 * callout's handler. */
bool fp_lanes_each(const struct fp_lanes *lanes, const struct fp_operand *operand,
		   enum fp_role role, const struct fp_callout_frame *frame,
		   bool (*visit)(const struct fp_touch *touch, void *data), void *data);

#endif
