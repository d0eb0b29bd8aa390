/* instruction.h - what the translator knows of one instruction. */
#ifndef FP_ARCH_INSTRUCTION_H
#define FP_ARCH_INSTRUCTION_H

#include "lib/arch/x86_64/registers.h"

#include <ucontext.h>

#define FP_LONGEST_INSTRUCTION 15

/* Numbered as instructions encode them. */
enum fp_gpr {
	FP_RAX,
	FP_RCX,
	FP_RDX,
	FP_RBX,
	FP_RSP,
	FP_RBP,
	FP_RSI,
	FP_RDI,
	FP_R8,
	FP_R9,
	FP_R10,
	FP_R11,
	FP_GPR_COUNT = 16,
	FP_GPR_PC = FP_GPR_COUNT,
	FP_GPR_NONE
};
#define FP_STACK_POINTER FP_RSP
#define FP_FRAME_POINTER FP_RBP
#define FP_STRING_COUNT FP_RCX

/* A bit for each general register, and one for each status flag. */
typedef uint32_t fp_registers;
#define FP_REGISTER(gpr) ((fp_registers)1 << (gpr))
#define FP_GENERAL_REGISTERS ((fp_registers)0xffff)
#define FP_FLAGS_SHIFT 20
#define FP_FLAGS ((fp_registers)0x8d5 << FP_FLAGS_SHIFT)
#define FP_OVERFLOW_FLAG ((fp_registers)0x800 << FP_FLAGS_SHIFT)
#define FP_ALL_REGISTERS (FP_GENERAL_REGISTERS | FP_FLAGS)
/* rbx, rsp, rbp and r12 to r15. */
#define FP_CALLEE_SAVED ((fp_registers)0xf038)
/* The loader's lazy binding destroys these on the way to another module's function. */
#define FP_LOST_IN_PLT (FP_REGISTER(FP_R11) | FP_FLAGS)

struct fp_operand {
	int32_t displacement;
	uint8_t base, index; /* enum fp_gpr */
	uint8_t scale_shift;
};

enum fp_flow {
	FP_FLOW_NEXT,
	FP_FLOW_BRANCH,
	FP_FLOW_JUMP,
	FP_FLOW_INDIRECT_JUMP,
	FP_FLOW_CALL,
	FP_FLOW_INDIRECT_CALL,
	FP_FLOW_RETURN,
	FP_FLOW_TRAP,
	FP_FLOW_BREAKPOINT,
	FP_FLOW_IMMOVABLE
};

/* As much of the meaning as the analyses need. */
enum fp_operation {
	FP_OP_OTHER,
	FP_OP_PADDING,
	FP_OP_MOVE,	    /* destination = source, or the memory operand, perhaps extended */
	FP_OP_CONSTANT,	    /* destination = immediate */
	FP_OP_ADDRESS,	    /* destination = the operand's address */
	FP_OP_ADD_CONSTANT, /* destination += immediate */
	FP_OP_ADD,	    /* destination += something else */
	FP_OP_COMPARE,	    /* of whole values: destination, source or memory */
	FP_OP_LOAD_FLOAT,   /* one, from memory into vectors[0] */
	FP_OP_COMPARE_FLOATS,
	FP_OP_SHIFT,
	FP_OP_EXCHANGE,
	FP_OP_DIRECTION, /* makes string instructions run downwards */
	FP_OP_PUSH,
	FP_OP_POP,
	FP_OP_SYNCHRONIZE /* after it, what another thread has freed may matter */
};

enum fp_role {
	FP_ROLE_NONE,
	FP_ROLE_LOAD,
	FP_ROLE_STORE,
	FP_ROLE_ACCUMULATE /* adds to memory, which stays as set or unset as it was */
};

/* For an instruction whose registers say which bytes it touches. */
enum fp_lane_kind {
	FP_LANES_NONE,
	FP_LANES_MASKED,
	FP_LANES_PACKED, /* as many as the mask has bits, side by side */
	FP_LANES_SCATTERED,
	FP_LANES_COPY,
	FP_LANES_FILL,
	FP_LANES_LOAD,
	FP_LANES_COMPARE,
	FP_LANES_SEARCH
};

struct fp_lanes {
	uint8_t kind, count, size;
	uint8_t mask;	    /* a mask register's number, or a vector's */
	uint8_t index;	    /* a vector's number */
	uint8_t index_size; /* of each lane in it */
	bool mask_is_vector : 1, repeats : 1, while_equal : 1;
};

struct fp_instruction {
	int32_t immediate;	    /* of a branch, its distance from the instruction's end */
	fp_registers reads, writes; /* may */
	fp_registers kills;	    /* certainly overwrites, whole */
	struct fp_operand operand;  /* base and index are FP_GPR_NONE if there is none */
	struct fp_lanes lanes;
	uint8_t length, flow, operation;
	uint8_t role, size; /* of an access through operand that may be to the heap */
	uint8_t destination, source, width;
	uint8_t vectors[2]; /* the first two operands, where they are vector registers */
	uint8_t displacement_at, displacement_size, immediate_at, immediate_size;
	bool negates : 1;	/* the immediate, so that a subtraction reads as an addition */
	bool has_operand : 1;	/* whether or not it is accessed */
	bool needs_aligned : 1; /* it faults otherwise */
};

/* Reads at most available bytes, and up to eight more that must be readable. False if they are no
 * instruction. It keeps a cache, so callers take turns. */
bool fp_instruction_decode(const uint8_t *code, size_t available, struct fp_instruction *decoded);

static inline bool fp_instruction_is_call(const struct fp_instruction *instruction)
{
	return instruction->flow == FP_FLOW_CALL || instruction->flow == FP_FLOW_INDIRECT_CALL;
}

static inline bool fp_instruction_is_direct(const struct fp_instruction *instruction)
{
	return instruction->flow == FP_FLOW_BRANCH || instruction->flow == FP_FLOW_JUMP ||
	       instruction->flow == FP_FLOW_CALL;
}

static inline bool fp_instruction_falls_through(const struct fp_instruction *instruction)
{
	return instruction->flow <= FP_FLOW_BRANCH || fp_instruction_is_call(instruction);
}

static inline bool fp_instruction_sets_frame_pointer(const struct fp_instruction *instruction)
{
	return instruction->operation == FP_OP_MOVE && instruction->source == FP_STACK_POINTER &&
	       instruction->destination == FP_FRAME_POINTER;
}

/* The first one, below the frame pointer. */
static inline bool fp_instruction_stores_argument(const struct fp_instruction *instruction)
{
	return instruction->operation == FP_OP_MOVE && instruction->source == FP_RDI &&
	       instruction->operand.base == FP_FRAME_POINTER &&
	       instruction->operand.displacement < 0;
}

/* Where a direct branch leads, or the address of an operand that is relative to the instruction.
 * Otherwise 0. */
static inline uintptr_t fp_instruction_target(const struct fp_instruction *instruction,
					      uintptr_t address)
{
	address += instruction->length;
	if (fp_instruction_is_direct(instruction))
		return address + (uintptr_t)(intptr_t)instruction->immediate;
	return instruction->operand.base == FP_GPR_PC
		       ? address + (uintptr_t)(intptr_t)instruction->operand.displacement
		       : 0;
}

static inline fp_registers fp_operand_registers(const struct fp_operand *operand)
{
	return (FP_REGISTER(operand->base) | FP_REGISTER(operand->index)) & FP_GENERAL_REGISTERS;
}

static inline uintptr_t *fp_context_gpr(const ucontext_t *context, unsigned gpr)
{
	static const uint8_t places[] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
					  REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
					  REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP };

	return (uintptr_t *)&context->uc_mcontext.gregs[places[gpr]];
}

static inline bool fp_context_is_stepping(const ucontext_t *context)
{
	enum { TRAP_FLAG = 0x100 };

	return context->uc_mcontext.gregs[REG_EFL] & TRAP_FLAG;
}

/* Of an operand that is not relative to the instruction. */
static inline uintptr_t fp_operand_address(const struct fp_operand *operand,
					   const ucontext_t *context)
{
	uintptr_t address = (uintptr_t)(intptr_t)operand->displacement;

	if (operand->base != FP_GPR_NONE)
		address += *fp_context_gpr(context, operand->base);
	if (operand->index != FP_GPR_NONE)
		address += *fp_context_gpr(context, operand->index) << operand->scale_shift;
	return address;
}

#endif
