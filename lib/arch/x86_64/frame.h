/* frame.h - read the frame of a function of <fencepost.h>, which stands in for an entry point. */
#ifndef FP_ARCH_FRAME_H
#define FP_ARCH_FRAME_H

#include "lib/arch/x86_64/caller.h"

/* rbx and r12 to r15. */
#define FP_FRAME_SAVED_REGISTERS 5

/* frame is that function's __builtin_frame_address(0). */
static inline struct fp_caller fp_frame_caller(const void *frame, const char *entry)
{
	const uintptr_t *words = frame;

	return (struct fp_caller){ entry, words[1], (uintptr_t)&words[2], words[0] };
}

/* If that function uses __builtin_unwind_init(): the stack from here up holds its caller's frames
 * and registers, and none of its own locals. */
static inline uintptr_t fp_frame_roots(const void *frame)
{
	return (uintptr_t)frame - FP_FRAME_SAVED_REGISTERS * sizeof(uintptr_t);
}

#endif
