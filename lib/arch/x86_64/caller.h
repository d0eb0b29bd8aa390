/* caller.h - where the program called us from. */
#ifndef FP_ARCH_CALLER_H
#define FP_ARCH_CALLER_H

#include "lib/base/base.h"

/* The caller's registers as they will be once the entry point has returned. */
struct fp_caller {
	const char *entry; /* symbol of the entry point, a string that lives for ever */
	uintptr_t pc, sp, bp;
};

/* A const struct fp_caller * for the enclosing block. Use it in the exported function itself, or
 * in an FP_INLINE one; the compiler then keeps a frame pointer there. */
#define FP_CALLER_NAMED(name)                                                                      \
	(&(const struct fp_caller){ (name), (uintptr_t)__builtin_return_address(0),                \
				    (uintptr_t)__builtin_frame_address(0) + 2 * sizeof(uintptr_t), \
				    *(const uintptr_t *)__builtin_frame_address(0) })
#define FP_CALLER() FP_CALLER_NAMED(__func__)

#endif
