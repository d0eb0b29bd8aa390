#include "lib/arch/x86_64/code/moot.h"

enum { MOST_JUMPS = 4, LONGEST_TESTS = 16, LARGEST_FRAME = 1 << 20 };

/* The first instruction from pc on that is neither padding nor a direct jump. */
static uintptr_t landing(uintptr_t pc, fp_code_reader *read_code)
{
	struct fp_decoded decoded;

	for (size_t i = 0; i < MOST_JUMPS && fp_model_fetch(pc, read_code, &decoded); i++) {
		if (decoded.instruction.mnemonic == ZYDIS_MNEMONIC_JMP &&
		    decoded.operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
			pc += decoded.operands[0].imm.value.u;
		else if (decoded.instruction.mnemonic != ZYDIS_MNEMONIC_NOP)
			break;
		pc += decoded.instruction.length;
	}
	return pc;
}

/* Unoptimised code, which keeps the source's order, gets each operand from its frame. */
static bool reads_frame(const struct fp_model *model, const struct fp_decoded *decoded)
{
	uintptr_t depth =
		model->general[FP_FRAME_POINTER].bits - model->general[FP_STACK_POINTER].bits;

	for (size_t i = 0; i < decoded->instruction.operand_count_visible; i++)
		if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    decoded->operands[i].mem.base == ZYDIS_REGISTER_RBP &&
		    decoded->operands[i].mem.disp.value < 0 && depth < LARGEST_FRAME)
			return true;
	return false;
}

/* Does it only test something, or fetch that into a register? */
static bool is_test(const struct fp_decoded *decoded)
{
	bool to_register = decoded->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER;

	switch (decoded->instruction.mnemonic) {
	case ZYDIS_MNEMONIC_CMP:
	case ZYDIS_MNEMONIC_TEST:
	case ZYDIS_MNEMONIC_BT:
		return true;
	case ZYDIS_MNEMONIC_MOV:
		return to_register && decoded->operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_SHR:
		return to_register;
	default:
		return false;
	}
}

/* Do further tests, the last of them on set bits, lead from pc to join? */
static bool tests_lead_to(const struct fp_model *start, uintptr_t pc, uintptr_t join,
			  fp_code_reader *read_code)
{
	struct fp_model model = *start;
	struct fp_decoded decoded;

	model.pc = pc;
	for (size_t i = 0; i < LONGEST_TESTS; i++) {
		model.pc = landing(model.pc, read_code);
		if (model.pc == join || !fp_model_fetch(model.pc, read_code, &decoded))
			return false;
		model.pc += decoded.instruction.length;
		if (!fp_zydis_tests_flags(&decoded.instruction)) {
			if (!is_test(&decoded) || reads_frame(&model, &decoded))
				return false;
			fp_model_execute(&model, &decoded);
			continue;
		}

		struct fp_value taken = fp_model_condition(&model, decoded.instruction.opcode % 16);
		uintptr_t ways[] = { landing(model.pc, read_code),
				     landing(model.pc + decoded.operands[0].imm.value.u,
					     read_code) };
		bool may_join = ways[0] == join || ways[1] == join;
		if (taken.unset && !may_join)
			return false;
		if (!taken.unset && (!taken.known || ways[taken.bits] == join))
			return may_join;
		model.pc = ways[taken.unset ? ways[0] == join : taken.bits];
	}
	return false;
}

uintptr_t fp_moot_join(const struct fp_model *model, const struct fp_decoded *branch,
		       fp_code_reader *read_code)
{
	const uintptr_t ways[] = { model->pc, model->pc + branch->operands[0].imm.value.u };

	for (size_t way = 0; way < FP_COUNT(ways); way++) {
		uintptr_t join = landing(ways[way], read_code);

		if (tests_lead_to(model, ways[!way], join, read_code))
			return join;
	}
	return 0;
}
