/* fault.c - decodes just enough of an x86-64 instruction to find its memory operand. */
#include "lib/arch/x86_64/fault.h"

#include "lib/arch/x86_64/peek.h"

#include <string.h>

enum { LONGEST_INSTRUCTION = 15, EXTENDS_BASE = 1, EXTENDS_INDEX = 2 };
enum { TWO_BYTE = 0x0f, VEX3 = 0xc4, VEX2 = 0xc5, EVEX = 0x62, INDIRECT = 0xff };
enum { MODE_DISP8 = 1, MODE_DISP32 = 2, MODE_REGISTER = 3, HAS_SIB = 4, NO_INDEX = 4, NO_BASE = 5 };

static uintptr_t value_of(const ucontext_t *context, unsigned low, bool extended)
{
	static const uint8_t registers[] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
					     REG_RSI, REG_RDI, REG_R8,	REG_R9,	 REG_R10, REG_R11,
					     REG_R12, REG_R13, REG_R14, REG_R15 };

	return (uintptr_t)context->uc_mcontext.gregs[registers[low + (extended ? 8 : 0)]];
}

static bool is_prefix(uint8_t byte)
{
	return byte && strchr("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", byte);
}

static bool is_string_operation(uint8_t opcode)
{
	return opcode >= 0xa4 && opcode <= 0xaf && (opcode & 0xfe) != 0xa8;
}

/* code is at the opcode. Returns the ModRM byte's place. */
static const uint8_t *skip_opcode(const uint8_t *code, unsigned *extensions)
{
	switch (*code) {
	case VEX2:
		return code + 3;
	case VEX3:
	case EVEX:
		*extensions = ~(unsigned)code[1] >> 5;
		return code + (*code == EVEX ? 5 : 4);
	case TWO_BYTE:
		return code + (code[1] == 0x38 || code[1] == 0x3a ? 3 : 2);
	default:
		return code + 1;
	}
}

/* Stores the base and the index, and returns the address. */
static uintptr_t decode_operand(const ucontext_t *context, const uint8_t *code, unsigned extensions,
				uintptr_t *values)
{
	unsigned mode = *code >> 6;
	unsigned base = *code++ & 7;
	unsigned scale = 0;
	int32_t displacement = 0;

	if (base == HAS_SIB) {
		unsigned index = *code >> 3 & 7;
		scale = *code >> 6;
		base = *code++ & 7;
		if (index != NO_INDEX || extensions & EXTENDS_INDEX)
			values[1] = value_of(context, index, extensions & EXTENDS_INDEX);
	}
	if (mode || base != NO_BASE)
		values[0] = value_of(context, base, extensions & EXTENDS_BASE);
	if (mode == MODE_DISP8)
		displacement = *code < 0x80 ? *code : *code - 0x100;
	else if (mode == MODE_DISP32)
		memcpy(&displacement, code, sizeof(displacement));
	return values[0] + (values[1] << scale) + (uintptr_t)(intptr_t)displacement;
}

struct fp_fault_pointers fp_fault_pointers(const ucontext_t *context, fp_instruction_reader *read)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	struct fp_fault_pointers found = { 0 };
	uintptr_t words[4] = { 0 };
	unsigned extensions = 0;

	if (!read((uintptr_t)registers[REG_RIP], (uint8_t *)words))
		for (size_t i = 0; i * sizeof(*words) < LONGEST_INSTRUCTION; i++)
			fp_peek((uintptr_t)registers[REG_RIP] + i * sizeof(*words), &words[i]);

	const uint8_t *code = (const uint8_t *)words;
	while (is_prefix(*code))
		code++;
	if (*code >> 4 == 4)
		extensions = *code++;
	if (is_string_operation(*code)) {
		found.values[0] = (uintptr_t)registers[REG_RDI];
		found.values[1] = (uintptr_t)registers[REG_RSI];
		return found;
	}

	const uint8_t *operand = skip_opcode(code, &extensions);
	unsigned operation = *operand >> 3 & 7;
	bool branches = *code == INDIRECT && (operation == 2 || operation == 4);
	if (*operand >> 6 != MODE_REGISTER) {
		uintptr_t address = decode_operand(context, operand, extensions, found.values);
		if (branches && fp_peek(address, &found.values[2]))
			found.source = address;
	} else if (branches) {
		found.values[0] = value_of(context, *operand & 7, extensions & EXTENDS_BASE);
	}
	return found;
}
