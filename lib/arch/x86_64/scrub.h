/* scrub.h - leave no stray copy of a new block's address.
 *
 * A copy in a dead frame or a scratch register ends up in the unset part of some live frame, and
 * from there hides the block from the leak scan.
 */
#ifndef FP_ARCH_SCRUB_H
#define FP_ARCH_SCRUB_H

#include "lib/base/base.h"

/* On a function: it clears the general scratch registers as it returns. */
#if __has_attribute(zero_call_used_regs)
#define FP_SCRUBS_REGISTERS __attribute__((zero_call_used_regs("all-gpr")))
#else
#define FP_SCRUBS_REGISTERS
#endif

/* As deep as the allocator's frames go once they know the address. */
#define FP_SCRUBBED_STACK 768

/* Clears the frames of the call that has just returned result, and returns that. */
FP_INLINE void *fp_scrub_frames(void *result)
{
	__asm__ volatile("pxor %%xmm0, %%xmm0\n"
			 "movq $-%c1, %%rcx\n"
			 "1: movups %%xmm0, (%%rsp, %%rcx)\n"
			 "addq $16, %%rcx\n"
			 "jnz 1b"
			 : "+a"(result)
			 : "i"(FP_SCRUBBED_STACK)
			 : "rcx", "xmm0", "cc", "memory");
	return result;
}

#endif
