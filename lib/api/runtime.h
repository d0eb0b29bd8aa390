/* runtime.h - tell the runtime's own blocks from those that it handed to the program.
 *
 * The runtime is the loader, libc, the C++ library and the system's other libraries. A stdio buffer
 * and the result of strdup() both come from libc, but libc keeps a pointer only to the first. So a
 * block is the runtime's if the runtime allocated it, and its variables still lead to it through
 * such blocks alone. The loader hands nothing over.
 */
#ifndef FP_API_RUNTIME_H
#define FP_API_RUNTIME_H

#include "lib/container/table.h"
#include "lib/stack/stack.h"

/* What the runtime's variables led to at the first question that needed it. Starts all zero. */
struct fp_runtime {
	struct fp_table reached;
	struct fp_reached *pending;
	fp_module_id libc;
	bool traced;
	bool incomplete; /* the trace was cut short, so whatever it allocated may be its own */
};

/* For the live block at data. Takes a lock of stdio's: hold none of ours. */
bool fp_runtime_owns(struct fp_runtime *runtime, uintptr_t data, fp_stack_id alloc);
void fp_runtime_drop(struct fp_runtime *runtime);

#endif
