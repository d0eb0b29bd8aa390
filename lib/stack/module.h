/* module.h - the table of every object that has been seen, loaded or not. */
#ifndef FP_STACK_MODULE_H
#define FP_STACK_MODULE_H

#include "lib/stack/debug_frame.h"
#include "lib/stack/stack.h"

struct fp_module_state {
	struct fp_module module;
	uint64_t hash; /* of the file, wherever it is loaded */
	bool own;      /* libfencepost.so */
	uint32_t newest_location;
	struct fp_debug_frame debug_frame;
	struct fp_elf object; /* its map is NULL unless it is loaded */
	fp_module_id next_loaded;
};

/* id is not 0. */
struct fp_module_state *fp_module_state(fp_module_id id);

/* The following need the stack lock. */

/* The same file at the same address gets its old id back. 0 when out of memory. */
fp_module_id fp_module_intern(const struct fp_elf *object);
/* Calls forget for each module that has been unloaded since the last call. */
void fp_module_sweep(void (*forget)(const struct fp_module_state *state));

#endif
