/* registers.h - what unwinding needs to know of the CPU. */
#ifndef FP_ARCH_REGISTERS_H
#define FP_ARCH_REGISTERS_H

#include "lib/base/base.h"

#include <ucontext.h>

/* DWARF numbers, which are also libunwind's. Compilers find a frame from the stack pointer or the
 * frame pointer; ld.so's trampolines use the base register. */
enum { FP_REG_BASE = 3, FP_REG_FRAME = 6, FP_REG_STACK = 7, FP_REG_PC = 16, FP_REG_COUNT };

/* The registers that a function preserves for its caller. */
enum { FP_SAVED_BASE, FP_SAVED_FRAME, FP_SAVED_COUNT = 6 };

static inline unsigned fp_saved_register(size_t index)
{
	static const uint8_t numbers[FP_SAVED_COUNT] = {
		FP_REG_BASE, FP_REG_FRAME, 12, 13, 14, 15
	};

	return numbers[index];
}

/* Stores pc, sp and the preserved registers, as they are here, by their numbers. */
FP_INLINE void fp_registers_here(uintptr_t (*regs)[FP_REG_COUNT])
{
	__asm__ volatile("movq %%rbx, 3*8(%1)\n"
			 "movq %%rbp, 6*8(%1)\n"
			 "movq %%rsp, 7*8(%1)\n"
			 "movq %%r12, 12*8(%1)\n"
			 "movq %%r13, 13*8(%1)\n"
			 "movq %%r14, 14*8(%1)\n"
			 "movq %%r15, 15*8(%1)\n"
			 "1: leaq 1b(%%rip), %%rax\n"
			 "movq %%rax, 16*8(%1)"
			 : "+m"(*regs)
			 : "D"(regs)
			 : "rax");
}

#define FP_WORD sizeof(uintptr_t)
#define FP_STACK_ALIGN 16
/* Below the stack pointer, signals leave this much alone, and leaf functions keep data there. */
#define FP_RED_ZONE 128

/* In words. A call pushes the return address, which thus lies at the end of the callee's frame. */
#define FP_CALL_WORDS 1
#define FP_RETURN_DEPTH 1
/* A frame pointer points at the caller's, and the return address follows. */
#define FP_CHAIN_WORDS 2

/* Where a signal's context keeps a register. */
static inline size_t fp_context_offset(unsigned reg)
{
	static const uint8_t index[FP_REG_COUNT] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9,	 REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
	};

	return offsetof(ucontext_t, uc_mcontext.gregs) + index[reg] * sizeof(greg_t);
}

static inline uintptr_t fp_context_register(const ucontext_t *context, unsigned reg)
{
	return *(const uintptr_t *)((const char *)context + fp_context_offset(reg));
}

/* Did the fault come from fetching the instruction, as after a call through a bad pointer? */
static inline bool fp_context_fetch_failed(const ucontext_t *context)
{
	enum { PAGE_FAULT = 14 };
	const greg_t *regs = context->uc_mcontext.gregs;

	return regs[REG_TRAPNO] == PAGE_FAULT && regs[REG_CR2] == regs[REG_RIP];
}

/* The bytes that a function without a frame pointer has pushed first of all, by the time of pc. */
static inline size_t fp_frameless_pushes(uintptr_t function, uintptr_t pc)
{
	enum { PUSH = 0x50, REGISTER_BITS = 7, PUSH_FRAME_POINTER = 0x55, HIGH_REGISTER = 0x41 };
	const uint8_t *code = (const uint8_t *)function;
	size_t bytes = 0;

	if (*code == PUSH_FRAME_POINTER)
		return 0;
	for (; (uintptr_t)code < pc; code++, bytes += FP_WORD) {
		code += *code == HIGH_REGISTER;
		if ((*code & ~REGISTER_BITS) != PUSH)
			break;
	}
	return bytes;
}

#endif
