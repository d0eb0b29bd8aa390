/* location.h - each code address that has been seen in a stack, with its module and its rule. */
#ifndef FP_STACK_LOCATION_H
#define FP_STACK_LOCATION_H

#include "lib/stack/rule.h"
#include "lib/stack/stack.h"

#include <stdatomic.h>

#define FP_LOCATION_ID_BITS 24
/* A location's id is twice its index, plus this bit if its module is not a system module. */
#define FP_LOCATION_USER 1U

enum fp_step_kind {
	FP_STEP_UNKNOWN, /* the location could not be recorded */
	FP_STEP_STACK,	 /* the frame ends a fixed distance above the stack pointer */
	FP_STEP_CHAIN,	 /* the frame pointer points at the caller's, and the return address follows
			  */
	FP_STEP_RULE,	 /* anything else: see the location's rule */
	FP_STEP_LAST,
};

/* All that a walk needs of a location, in one word. Distances are in words. The return address is
 * the frame's last word; the caller's registers are saved so far below its end, or unchanged if 0.
 */
union fp_step {
	uint64_t word;
	struct {
		uint16_t size;
		uint8_t saved_frame, saved_base;
		uint32_t shown : 1; /* not one of our own frames */
		uint32_t kind : 7;
		uint32_t location : FP_LOCATION_ID_BITS;
	};
};
static_assert(sizeof(union fp_step) == sizeof(uint64_t), "a step is a value of a map");

struct fp_location {
	uintptr_t pc;
	union fp_step step;
	const struct fp_rule *rule; /* for FP_STEP_RULE */
	fp_module_id module;
	uint32_t older; /* in the same module */
};

/* Rises when an object is unloaded: steps that were found before then may be stale. */
extern FP_HIDDEN atomic_uint fp_location_epoch;

/* Set once a location in the user's code has been seen. */
extern FP_HIDDEN atomic_bool fp_location_saw_user;

/* pc is a return address less one, or an interrupted instruction. */
union fp_step fp_location_step(uintptr_t pc);
const struct fp_location *fp_location_get(uint32_t id);

/* Forgets the locations of objects that have been unloaded. */
void fp_location_sweep(void);

#endif
