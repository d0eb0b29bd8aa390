/* ticks.h - the processor's own clock. Unlike clock_gettime(), no test of the program's mocks it.
 */
#ifndef FP_ARCH_TICKS_H
#define FP_ARCH_TICKS_H

#include <stdint.h>

/* At a steady rate that the caller must measure. Processors may disagree a little. */
static inline uint64_t fp_ticks(void)
{
	return __builtin_ia32_rdtsc();
}

#endif
