#include "lib/arch/x86_64/code/move.h"

#include "lib/arch/x86_64/code/patch.h"

void fp_move_plain(struct fp_assembler *a, const struct fp_instruction *instruction,
		   const uint8_t *bytes, uintptr_t address)
{
	uint8_t *start = a->at;

	memcpy(start, bytes, FP_LONGEST_INSTRUCTION + 1);
	a->at += instruction->length;
	if (instruction->operand.base == FP_GPR_PC) {
		uint32_t distance =
			(uint32_t)(fp_instruction_target(instruction, address) - (uintptr_t)a->at);

		memcpy(start + instruction->displacement_at, &distance, sizeof(distance));
	}
}

fp_link *fp_move_branch(struct fp_assembler *a, const struct fp_instruction *instruction,
			const uint8_t *bytes, uintptr_t target)
{
	enum { SHORT_BRANCH = 0x70, SHORT_JUMP = 0xeb, FIRST_COUNTING = 0xe0, CONDITION = 15 };
	uint8_t opcode = bytes[instruction->immediate_at - 1];
	uintptr_t distance = target - (uintptr_t)a->at - FP_SHORT_JUMP_SIZE;
	bool jumps = instruction->flow == FP_FLOW_JUMP;

	/* loop and jrcxz have no long form. */
	if (!jumps && opcode >= FIRST_COUNTING) {
		fp_assemble_bytes(a, bytes, instruction->immediate_at);
		FP_ASSEMBLE(a, FP_SHORT_JUMP_SIZE, SHORT_JUMP, FP_JUMP_SIZE);
		return fp_assemble_jump(a, target);
	}
	if (target && distance + FP_SHORT_JUMP_REACH <= 2 * FP_SHORT_JUMP_REACH) {
		FP_ASSEMBLE(a, jumps ? SHORT_JUMP : SHORT_BRANCH | (opcode & CONDITION),
			    (uint8_t)distance);
		return NULL;
	}
	return jumps ? fp_assemble_jump(a, target)
		     : fp_assemble_branch(a, opcode & CONDITION, target);
}

void fp_move_indirect_jump(const struct fp_instruction *instruction, struct fp_leeway leeway,
			   const struct fp_jump_table *table, const void *data,
			   struct fp_assembler *hot, struct fp_assembler *cold)
{
	enum { SLOT_TARGET = 1 };
	bool keeps_flags = leeway.live & FP_FLAGS;
	enum fp_gpr gpr =
		instruction->has_operand || keeps_flags ? FP_RAX : instruction->destination;
	struct fp_operand target = fp_spill_slot(SLOT_TARGET);

	if (leeway.red_zone_in_use)
		fp_assemble_step_over_red_zone(hot);
	fp_assemble_spill(hot, 0, gpr);
	if (instruction->has_operand)
		fp_assemble_memory(hot, FP_X86_LOAD, 8, gpr,
				   fp_assemble_operand(hot, instruction->operand));
	if (keeps_flags) {
		fp_assemble_memory(hot, FP_X86_STORE, 8,
				   instruction->has_operand ? gpr : instruction->destination,
				   target);
		fp_assemble_save_flags(hot, leeway.live);
		fp_assemble_memory(hot, FP_X86_LOAD, 8, gpr, target);
	}
	fp_assemble_relative(hot, FP_X86_SUB_FROM, 8, gpr, &table->start);
	fp_assemble_register(hot, FP_X86_ARITHMETIC, 8, FP_X86_CMP, gpr);
	fp_assemble_32(hot, (uint32_t)table->size);

	fp_link *outside = fp_assemble_branch(hot, FP_IF_NOT_BELOW, 0);
	fp_assemble_relative(hot, FP_X86_ADD_FROM, 8, gpr, &table->entries_from);
	fp_assemble_memory(hot, FP_X86_MOVSXD, 8, gpr,
			   (struct fp_operand){ 0, FP_GPR_NONE, gpr, 2 });
	fp_assemble_register(hot, FP_X86_TEST, 4, gpr, gpr);

	fp_link *unknown = fp_assemble_branch(hot, FP_IF_ZERO, 0);
	fp_assemble_relative(hot, FP_X86_ADD_FROM, 8, gpr, &table->self);
	fp_assemble_origin(cold, hot->now);
	fp_link_set(outside, (uintptr_t)cold->at);
	fp_assemble_relative(cold, FP_X86_ADD_FROM, 8, gpr, &table->start);
	fp_assemble_jump(cold, (uintptr_t)hot->at);
	fp_link_set(unknown, (uintptr_t)cold->at);
	fp_assemble_give_back(cold);
	fp_assemble_callout(cold, data);

	/* The slot may now lie below the red zone for a moment. A thread that a signal meets
	 * there is taken back, and looks its target up again. */
	fp_assemble_memory(hot, FP_X86_STORE, 8, gpr, target);
	if (hot->now.stepped)
		target.displacement -= FP_RED_ZONE;

	struct fp_origin borrowed = hot->now;
	fp_assemble_give_back(hot);
	/* The register that holds the target holds no pointer to a block. */
	if (gpr != instruction->destination)
		fp_assemble_scrub(hot, borrowed);
	fp_assemble_memory(hot, FP_X86_INDIRECT, 4, FP_X86_JMP, target);
}

uintptr_t fp_move_jump_target(const struct fp_instruction *instruction, const ucontext_t *context)
{
	return instruction->has_operand
		       ? *(const uintptr_t *)fp_operand_address(&instruction->operand, context)
		       : *fp_context_gpr(context, instruction->destination);
}

bool fp_move_is_client_request(const uint8_t *bytes, size_t available)
{
	/* Four rotations of rdi that add up to 128 bits, and xchg rbx, rbx. */
	static const uint8_t sequence[FP_CLIENT_REQUEST_SIZE] = { 0x48, 0xc1, 0xc7, 3,	  0x48,
								  0xc1, 0xc7, 13,   0x48, 0xc1,
								  0xc7, 61,   0x48, 0xc1, 0xc7,
								  51,	0x48, 0x87, 0xdb };

	return available >= sizeof(sequence) && memcmp(bytes, sequence, sizeof(sequence)) == 0;
}
