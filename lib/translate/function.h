/* function.h - take a function through the stages, or back. All of it needs the translator's lock.
 */
#ifndef FP_TRANSLATE_FUNCTION_H
#define FP_TRANSLATE_FUNCTION_H

#include "lib/translate/graph.h"

/* Where a thread should go on that is about to execute the instruction at address. */
uintptr_t fp_function_enter(struct fp_code *code, uintptr_t address);
/* The same for a thread that has reached the function's stub. */
uintptr_t fp_function_enter_stub(struct fp_code *code, struct fp_function *function);

/* Where the instruction at address lies in its function's careful copy, or 0. */
uintptr_t fp_function_enter_carefully(struct fp_code *code, uintptr_t address);

/* Gives it its own bytes back for good. Threads that are in its copy leave at their next call. */
void fp_function_keep_native(struct fp_code *code, struct fp_function *function,
			     enum fp_obstacle cause);

/* The program's own bytes at address. False outside the module's code. */
bool fp_code_read(const struct fp_code *code, uintptr_t address,
		  uint8_t bytes[static FP_LONGEST_INSTRUCTION + 1]);

/* arm.c */

/* Call before any patch: ld.so may have taken the permission away. */
void fp_arm_stay_writable(struct fp_code *code);
/* The program uses address as a function's. Counts it if the unwind tables have none there. */
void fp_arm_note_function(struct fp_code *code, uintptr_t address);

/* emit.c: writes the copy. NULL if there is no room. */

struct fp_copy *fp_emit_copy(struct fp_graph *graph);

/* install.c */

/* Makes the original lead to the copy. */
void fp_install(struct fp_graph *graph, struct fp_copy *copy);
void fp_uninstall(struct fp_code *code, struct fp_function *function);
/* Puts back the patches that go with its state. */
void fp_reinstall(struct fp_code *code, struct fp_function *function);
/* Lets a direct call or jump of caller's, which leads to callee's start, skip the jump there for as
 * long as callee has a copy. */
void fp_install_link(struct fp_code *code, const struct fp_function *caller, fp_link *link,
		     struct fp_function *callee);

#endif
