/* assembler.h - write machine code, and note for each part how to undo it.
 *
 * Our additions borrow registers and flags, and keep the program's values in spill slots at the
 * bottom of the red zone, where no signal frame can reach them and the leak scan finds them.
 * Nothing stays borrowed from one of the program's instructions to the next. So an origin, which
 * says what is borrowed, is enough to take a thread back to the instruction that it was about to
 * execute.
 */
#ifndef FP_ARCH_ASSEMBLER_H
#define FP_ARCH_ASSEMBLER_H

#include "lib/arch/x86_64/code/instruction.h"

#include <string.h>

#define FP_JUMP_SIZE 5
#define FP_SHORT_JUMP_SIZE 2
#define FP_SHORT_JUMP_REACH 127
#define FP_JUMP_REACH ((uintptr_t)INT32_MAX)
/* hlt: in a program it raises SIGSEGV, which we are never without. */
#define FP_TRAP_BYTE 0xf4

enum { FP_SPILL_SLOTS = 4, FP_SPILL_EXTRA = FP_SPILL_SLOTS };
/* A function that keeps data further below the stack pointer has that stepped over instead. */
#define FP_RED_ZONE_LEFT (FP_RED_ZONE - 8 * (FP_SPILL_SLOTS + 1))

#define FP_ORIGIN_OFFSET_BITS 20
#define FP_ORIGIN_AT_BITS 24

/* Holds from its place in the code up to the next origin's. */
struct fp_origin {
	uint64_t at : FP_ORIGIN_AT_BITS;	 /* from the start of the assembler's code */
	uint64_t offset : FP_ORIGIN_OFFSET_BITS; /* of the instruction in its function */
	uint64_t spilled : 16; /* for each slot, its register's number xor FP_RSP, or 0 */
	uint64_t flags : 1, overflow_flag : 1; /* in the extra slot */
	uint64_t stepped : 1;		       /* over the red zone */
	uint64_t checking : 1;		       /* a fault here is not the program's */
};

/* The caller has made sure of room for both code and origins. */
struct fp_assembler {
	uint8_t *start, *at;
	struct fp_origin *origins;
	size_t origin_count;
	struct fp_origin now;
	void *const *callout; /* within reach, holds the address of fp_callout_entry */
};

/* What may be used for code that comes before an instruction. */
struct fp_leeway {
	fp_registers live;
	bool red_zone_in_use;
};

static inline void fp_assemble_bytes(struct fp_assembler *a, const void *bytes, size_t size)
{
	memcpy(a->at, bytes, size);
	a->at += size;
}

#define FP_ASSEMBLE(a, ...) \
	fp_assemble_bytes(a, (const uint8_t[]){ __VA_ARGS__ }, sizeof((uint8_t[]){ __VA_ARGS__ }))

static inline void fp_assemble_32(struct fp_assembler *a, uint32_t value)
{
	fp_assemble_bytes(a, &value, sizeof(value));
}

/* Records origin for the code that follows, and makes it a->now. */
static inline void fp_assemble_origin(struct fp_assembler *a, struct fp_origin origin)
{
	size_t count = a->origin_count;

	origin.at = (uint64_t)(a->at - a->start);
	if (count && a->now.at == origin.at && a->now.offset == origin.offset)
		count--;
	a->origins[count] = a->now = origin;
	a->origin_count = count + 1;
}

/* What follows is for the instruction at offset: its check, or the instruction itself. */
static inline void fp_assemble_begin(struct fp_assembler *a, uint32_t offset, bool checking)
{
	fp_assemble_origin(a, (struct fp_origin){ .offset = offset, .checking = checking });
}

/* The last four bytes of a jump, a call or an instruction with a relative operand. */
typedef uint8_t fp_link[4];

static inline void fp_link_set(fp_link *link, uintptr_t target)
{
	uint32_t distance = (uint32_t)(target - (uintptr_t)(link + 1));

	memcpy(link, &distance, sizeof(distance));
}

static inline fp_link *fp_assemble_link(struct fp_assembler *a, uintptr_t target)
{
	fp_link *link = (fp_link *)a->at;

	fp_link_set(link, target);
	a->at += sizeof(*link);
	return link;
}

/* Numbered as jumps encode them. */
enum fp_condition { FP_IF_NOT_BELOW = 3, FP_IF_ZERO = 4, FP_IF_NOT_ZERO = 5 };

fp_link *fp_assemble_jump(struct fp_assembler *a, uintptr_t target);
fp_link *fp_assemble_branch(struct fp_assembler *a, enum fp_condition condition, uintptr_t target);
/* Pads with no-ops to a multiple of align, unless that takes more than most bytes. */
void fp_assemble_align(struct fp_assembler *a, size_t align, size_t most);
/* A no-op that fp_patch_hook() can turn into a jump. */
uint8_t *fp_assemble_hook(struct fp_assembler *a);

/* An opcode, of two bytes if above 255, on width bytes. field is a register, or part of the opcode.
 */
void fp_assemble_memory(struct fp_assembler *a, unsigned opcode, size_t width, unsigned field,
			struct fp_operand operand);
void fp_assemble_register(struct fp_assembler *a, unsigned opcode, size_t width, unsigned field,
			  enum fp_gpr gpr);

enum fp_opcode {
	FP_X86_ADD_FROM = 0x03,
	FP_X86_AND_TO = 0x21,
	FP_X86_SUB_FROM = 0x2b,
	FP_X86_MOVSXD = 0x63,
	FP_X86_ARITHMETIC = 0x81,
	FP_X86_ARITHMETIC_SHORT = 0x83,
	FP_X86_TEST = 0x85,
	FP_X86_STORE = 0x89,
	FP_X86_LOAD = 0x8b,
	FP_X86_LEA = 0x8d,
	FP_X86_SHIFT = 0xc1,
	FP_X86_STORE_CONSTANT = 0xc7,
	FP_X86_SHIFT_BY_CL = 0xd3,
	FP_X86_UNARY = 0xf7,
	FP_X86_INDIRECT = 0xff
};
/* The fields that go with those. */
enum { FP_X86_AND = 4, FP_X86_CMP = 7, FP_X86_SHL = 4, FP_X86_SHR = 5 };
enum { FP_X86_TEST_CONSTANT = 0, FP_X86_NOT = 2, FP_X86_CALL = 2, FP_X86_JMP = 4 };

static inline struct fp_operand fp_operand_at(enum fp_gpr base, int32_t displacement)
{
	return (struct fp_operand){ displacement, base, FP_GPR_NONE, 0 };
}

/* For an instruction that has no immediate. */
void fp_assemble_relative(struct fp_assembler *a, unsigned opcode, size_t width, unsigned field,
			  const void *target);

static inline struct fp_operand fp_spill_slot(unsigned slot)
{
	return fp_operand_at(FP_RSP, -FP_RED_ZONE + 8 * (int32_t)slot);
}

/* The program's operand, as it must be written now. */
static inline struct fp_operand fp_assemble_operand(const struct fp_assembler *a,
						    struct fp_operand operand)
{
	if (a->now.stepped && operand.base == FP_RSP)
		operand.displacement += FP_RED_ZONE;
	return operand;
}

void fp_assemble_step_over_red_zone(struct fp_assembler *a);
void fp_assemble_spill(struct fp_assembler *a, unsigned slot, enum fp_gpr gpr);
/* Does nothing for an empty slot. */
void fp_assemble_reload(struct fp_assembler *a, unsigned slot);
/* Takes rax, which the caller has spilled if it is live. */
void fp_assemble_save_flags(struct fp_assembler *a, fp_registers live);
/* Gives back all that is borrowed. */
void fp_assemble_give_back(struct fp_assembler *a);
/* Spoils the copies that were spilled under an origin, and have since been given back. A stale
 * pointer there would end up in some later frame, and hide a leak. */
void fp_assemble_scrub(struct fp_assembler *a, struct fp_origin borrowed);

/* A callout with nothing borrowed. Its handler finds data by fp_callout_data(), or for a stub NULL.
 */
void fp_assemble_callout(struct fp_assembler *a, const void *data);
void *fp_callout_data(uintptr_t resume);

/* Takes a thread that was stopped under origin back to the state that the program gave it. */
void fp_origin_undo(struct fp_origin origin, ucontext_t *context);

#endif
