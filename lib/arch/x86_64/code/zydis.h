/* zydis.h - decode with Zydis, and read its register numbers. */
#ifndef FP_ARCH_ZYDIS_H
#define FP_ARCH_ZYDIS_H

#include "lib/arch/x86_64/code/instruction.h"

#include <Zydis/Zydis.h>

struct fp_decoded {
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static inline bool fp_zydis_decode(const uint8_t *code, size_t available,
				   struct fp_decoded *decoded)
{
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, available, &decoded->instruction,
						   decoded->operands));
}

static inline bool fp_zydis_is_high_byte(ZydisRegister name)
{
	return name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
}

/* The general register of which name is a part. */
static inline enum fp_gpr fp_zydis_gpr(ZydisRegister name)
{
	if (name == ZYDIS_REGISTER_RIP)
		return FP_GPR_PC;
	if (name < ZYDIS_REGISTER_AL || name > ZYDIS_REGISTER_R15)
		return FP_GPR_NONE;
	if (name >= ZYDIS_REGISTER_AX)
		return (name - ZYDIS_REGISTER_AX) % FP_GPR_COUNT;
	return name - (name < ZYDIS_REGISTER_AH ? ZYDIS_REGISTER_AL : ZYDIS_REGISTER_AH);
}

#define FP_VECTOR_COUNT 32

/* FP_VECTOR_COUNT if name is no vector register. */
static inline unsigned fp_zydis_vector(ZydisRegister name)
{
	return name >= ZYDIS_REGISTER_XMM0 && name <= ZYDIS_REGISTER_ZMM31
		       ? (name - ZYDIS_REGISTER_XMM0) % FP_VECTOR_COUNT
		       : FP_VECTOR_COUNT;
}

static inline bool fp_zydis_is_thread_local(const ZydisDecodedOperand *operand)
{
	return operand->mem.segment == ZYDIS_REGISTER_FS ||
	       operand->mem.segment == ZYDIS_REGISTER_GS;
}

/* Is it a conditional branch, other than those that look at the count register? */
static inline bool fp_zydis_tests_flags(const ZydisDecodedInstruction *instruction)
{
	enum { FIRST_COUNTING = 0xe0 };

	return instruction->meta.category == ZYDIS_CATEGORY_COND_BR &&
	       instruction->opcode < FIRST_COUNTING;
}

/* Is its memory operand a mere hint or name, which it neither reads nor writes? */
static inline bool fp_zydis_ignores_memory(const ZydisDecodedInstruction *instruction)
{
	switch (instruction->meta.category) {
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
	case ZYDIS_CATEGORY_PREFETCH:
	case ZYDIS_CATEGORY_PREFETCHWT1:
	case ZYDIS_CATEGORY_CLDEMOTE:
	case ZYDIS_CATEGORY_CLFLUSHOPT:
	case ZYDIS_CATEGORY_CLWB:
	case ZYDIS_CATEGORY_MPX:
		return true;
	default:
		return instruction->mnemonic == ZYDIS_MNEMONIC_CLFLUSH ||
		       instruction->mnemonic == ZYDIS_MNEMONIC_LEA ||
		       instruction->mnemonic == ZYDIS_MNEMONIC_UD1 ||
		       instruction->mnemonic == ZYDIS_MNEMONIC_UD0;
	}
}

/* Fills in instruction->lanes, and corrects its operand, size and role to match. */
void fp_zydis_lanes(const struct fp_decoded *decoded, const ZydisDecodedOperand *memory,
		    struct fp_instruction *instruction);

#endif
