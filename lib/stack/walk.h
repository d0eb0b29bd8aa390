/* walk.h - follow the rules up a stack. A smashed stack ends the walk, and harms nothing. */
#ifndef FP_STACK_WALK_H
#define FP_STACK_WALK_H

#include "lib/options/options.h"
#include "lib/stack/location.h"

#define FP_RECENT_STEPS 512
/* A return address and a frame pointer for each frame, and some for our own frames. */
#define FP_TRAIL_LENGTH (2 * FP_MAX_FRAMES + 32)

/* One thread's. All zero is valid, and it must be zeroed again when fp_location_epoch rises. */
struct fp_walker {
	/* The step last taken at each stack address. Outer frames seldom change, and finding their
	 * steps by address spares a lookup that would have to wait for the return address. */
	struct fp_recent_step {
		uintptr_t return_address;
		union fp_step step;
	} recent[FP_RECENT_STEPS];

	/* The words that the last walk read, in order; the caller's bp may be among them. */
	size_t length; /* SIZE_MAX if the same words might give another stack next time */
	struct fp_read {
		uintptr_t address, value;
	} trail[FP_TRAIL_LENGTH];
};

/* walker may be NULL. */
fp_stack_id fp_walk(const struct fp_caller *caller, struct fp_walker *walker);

#endif
