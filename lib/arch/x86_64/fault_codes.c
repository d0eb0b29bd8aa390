/* fault_codes.c - work out a fault's trap number and error code, which gVisor leaves at zero. */
#include "lib/arch/x86_64/code/zydis.h"
#include "lib/arch/x86_64/fault.h"

enum { GENERAL_PROTECTION = 13, PAGE_FAULT = 14, WRITE = 2 };

static uintptr_t distance(uintptr_t a, greg_t b)
{
	return FP_MIN(a - (uintptr_t)b, (uintptr_t)b - a);
}

/* Zydis reads no further than the instruction, which the processor has just fetched. */
static bool is_write(const greg_t *registers, uintptr_t address)
{
	struct fp_decoded decoded;
	const ZydisDecodedOperand *operands = decoded.operands;

	if (!fp_zydis_decode((const uint8_t *)registers[REG_RIP], FP_LONGEST_INSTRUCTION, &decoded))
		return false;
	/* An explicit operand comes before the stack's. A string copy's destination comes first. */
	for (size_t i = 0; i < decoded.instruction.operand_count; i++) {
		if (operands[i].type != ZYDIS_OPERAND_TYPE_MEMORY)
			continue;

		bool copies = decoded.instruction.meta.category == ZYDIS_CATEGORY_STRINGOP &&
			      operands[i + 1].type == ZYDIS_OPERAND_TYPE_MEMORY;
		return operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
		       (!copies || distance(address, registers[REG_RDI]) <=
					   distance(address, registers[REG_RSI]));
	}
	return false;
}

void fp_fault_supply_codes(const siginfo_t *info, ucontext_t *context)
{
	greg_t *registers = context->uc_mcontext.gregs;

	registers[REG_TRAPNO] = info->si_code == SI_KERNEL ? GENERAL_PROTECTION : PAGE_FAULT;
	if (info->si_code != SI_KERNEL && (greg_t)info->si_addr != registers[REG_RIP] &&
	    is_write(registers, (uintptr_t)info->si_addr))
		registers[REG_ERR] |= WRITE;
}
