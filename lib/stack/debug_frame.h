/* debug_frame.h - rules from a file's .debug_frame, which is not loaded.
 *
 * It is all that Free Pascal emits, or a C compiler with -fno-asynchronous-unwind-tables. It is
 * read once and rewritten as .eh_frame, since libunwind is seldom built to read it.
 */
#ifndef FP_STACK_DEBUG_FRAME_H
#define FP_STACK_DEBUG_FRAME_H

#include "lib/stack/rule.h"

/* All zero is "not read yet". */
struct fp_debug_frame {
	bool tried, free_pascal;
	const struct fp_pair *functions; /* from address to entry, sorted */
	size_t count;
};

/* As fp_rule_find(), for the object's file at path. */
bool fp_debug_frame_rule(struct fp_debug_frame *frames, const struct fp_elf *object,
			 const char *path, uintptr_t pc, struct fp_rule *rule);

#endif
