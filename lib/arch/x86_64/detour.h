/* detour.h - the machine code that leads a function's callers elsewhere. */
#ifndef FP_ARCH_DETOUR_H
#define FP_ARCH_DETOUR_H

#include "lib/base/base.h"

/* Replaces a function's first bytes. It reaches FP_DETOUR_REACH either way. */
struct __attribute__((packed, may_alias)) fp_near_jump {
	uint8_t opcode;
	int32_t distance;
};
#define FP_DETOUR_REACH ((uintptr_t)INT32_MAX)

/* Reaches any address, and changes no register. */
struct fp_far_jump {
	uint8_t code[8];
	uintptr_t target;
};

static inline struct fp_near_jump fp_near_jump(uintptr_t from, uintptr_t to)
{
	enum { JMP = 0xE9 };

	return (struct fp_near_jump){ JMP, (int32_t)(to - from - sizeof(struct fp_near_jump)) };
}

static inline struct fp_far_jump fp_far_jump(uintptr_t to)
{
	/* jmp *2(%rip); ud2 */
	return (struct fp_far_jump){ "\xFF\x25\x02\0\0\0\x0F\x0B", to };
}

#endif
