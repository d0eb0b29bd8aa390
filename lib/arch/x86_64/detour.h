/* detour.h - the machine code that leads a function's callers elsewhere. */
#ifndef FP_ARCH_DETOUR_H
#define FP_ARCH_DETOUR_H

#include "lib/base/base.h"

/* A jump through a pointer, as in a linkage table, which the translator leaves alone. It replaces a
 * function's first bytes. */
struct __attribute__((packed, may_alias)) fp_detour {
	uint8_t opcode[2];
	int32_t distance;
};

/* How far from it the pointer may be. */
#define FP_DETOUR_REACH ((uintptr_t)INT32_MAX)

static inline struct fp_detour fp_detour(uintptr_t at, const uintptr_t *pointer)
{
	return (struct fp_detour){ "\xFF\x25",
				   (int32_t)((uintptr_t)pointer - at - sizeof(struct fp_detour)) };
}

/* Has a function of that size room for one, if need be in the padding after it? */
static inline bool fp_detour_fits(const uint8_t *function, size_t size)
{
	enum { NOP = 0x90, LONG_NOP = 0x0F, PREFIX = 0x66, TRAP = 0xCC, FUNCTION_ALIGN = 16 };

	return size >= sizeof(struct fp_detour) ||
	       ((uintptr_t)function % FUNCTION_ALIGN == 0 &&
		(function[size] == NOP || function[size] == LONG_NOP || function[size] == PREFIX ||
		 function[size] == TRAP));
}

#endif
