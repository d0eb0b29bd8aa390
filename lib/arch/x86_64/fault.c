#include "lib/arch/x86_64/fault.h"

#include "lib/arch/x86_64/code/zydis.h"
#include "lib/arch/x86_64/peek.h"

static bool decode_at(uintptr_t pc, fp_instruction_reader *read, struct fp_decoded *decoded)
{
	uint8_t bytes[FP_LONGEST_INSTRUCTION + 1] = { 0 };

	if (!read(pc, bytes))
		for (size_t i = 0; i < sizeof(bytes) && fp_peek_byte(pc + i, &bytes[i]); i++)
			continue;
	return fp_zydis_decode(bytes, FP_LONGEST_INSTRUCTION, decoded);
}

static uintptr_t value_of(const ucontext_t *context, ZydisRegister name)
{
	enum fp_gpr gpr = fp_zydis_gpr(name);

	return gpr < FP_GPR_COUNT ? *fp_context_gpr(context, gpr) : 0;
}

static void add_pointer(struct fp_fault_pointers *found, uintptr_t value)
{
	if (value && found->count < FP_COUNT(found->values))
		found->values[found->count++] = value;
}

/* Of an indirect jump or call. */
static void add_target(struct fp_fault_pointers *found, const ucontext_t *context,
		       const struct fp_decoded *decoded)
{
	const ZydisDecodedOperand *operand = &decoded->operands[0];
	uintptr_t target;

	if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
		add_pointer(found, value_of(context, operand->reg.value));
	if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || fp_zydis_is_thread_local(operand))
		return;

	uintptr_t address = value_of(context, operand->mem.base) +
			    value_of(context, operand->mem.index) * operand->mem.scale +
			    (uintptr_t)operand->mem.disp.value;
	if (operand->mem.base == ZYDIS_REGISTER_RIP)
		address += fp_context_register(context, FP_REG_PC) + decoded->instruction.length;
	if (fp_peek(address, &target)) {
		add_pointer(found, target);
		found->source = address;
	}
}

struct fp_fault_pointers fp_fault_pointers(const ucontext_t *context, fp_instruction_reader *read)
{
	struct fp_fault_pointers found = { 0 };
	struct fp_decoded decoded;

	if (!decode_at(fp_context_register(context, FP_REG_PC), read, &decoded))
		return found;
	for (size_t i = 0; i < decoded.instruction.operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded.operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
			add_pointer(&found, value_of(context, operand->mem.base));
			add_pointer(&found, value_of(context, operand->mem.index));
		}
	}
	if (decoded.instruction.mnemonic == ZYDIS_MNEMONIC_CALL ||
	    decoded.instruction.mnemonic == ZYDIS_MNEMONIC_JMP)
		add_target(&found, context, &decoded);
	return found;
}
