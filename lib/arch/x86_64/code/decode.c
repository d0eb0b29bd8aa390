/* decode.c - reduce Zydis's description of an instruction to struct fp_instruction. */
#include "lib/arch/x86_64/code/zydis.h"

#include <string.h>

static enum fp_flow flow_of(const struct fp_decoded *decoded)
{
	const ZydisDecodedInstruction *z = &decoded->instruction;
	bool direct = decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

	if (z->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
		return FP_FLOW_IMMOVABLE;
	switch (z->mnemonic) {
	case ZYDIS_MNEMONIC_JMP:
		return direct ? FP_FLOW_JUMP : FP_FLOW_INDIRECT_JUMP;
	case ZYDIS_MNEMONIC_CALL:
		return direct ? FP_FLOW_CALL : FP_FLOW_INDIRECT_CALL;
	case ZYDIS_MNEMONIC_RET:
		return FP_FLOW_RETURN;
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
		return FP_FLOW_TRAP;
	case ZYDIS_MNEMONIC_INT3:
		return FP_FLOW_BREAKPOINT;
	case ZYDIS_MNEMONIC_XBEGIN:
	case ZYDIS_MNEMONIC_INT1:
		return FP_FLOW_IMMOVABLE;
	case ZYDIS_MNEMONIC_XEND:
	case ZYDIS_MNEMONIC_XABORT:
		return FP_FLOW_NEXT;
	default:
		break;
	}
	if (z->meta.category == ZYDIS_CATEGORY_COND_BR)
		return FP_FLOW_BRANCH;
	/* No program executes these, so the bytes are data. */
	if (z->meta.category == ZYDIS_CATEGORY_RET || z->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED)
		return FP_FLOW_IMMOVABLE;
	return FP_FLOW_NEXT;
}

static void note_register(const ZydisDecodedOperand *operand, struct fp_instruction *instruction)
{
	fp_registers named = FP_REGISTER(fp_zydis_gpr(operand->reg.value)) & FP_GENERAL_REGISTERS;

	if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
		instruction->reads |= named;
	if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
		instruction->writes |= named;
	/* A narrower write keeps the rest of the register. */
	if (operand->actions & ZYDIS_OPERAND_ACTION_WRITE && operand->size >= 32)
		instruction->kills |= named;
}

static enum fp_role role_of(const ZydisDecodedInstruction *z, const ZydisDecodedOperand *memory)
{
	if (!(memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
		return FP_ROLE_LOAD;
	return z->mnemonic == ZYDIS_MNEMONIC_ADD || z->mnemonic == ZYDIS_MNEMONIC_SUB ||
			       z->mnemonic == ZYDIS_MNEMONIC_INC ||
			       z->mnemonic == ZYDIS_MNEMONIC_DEC
		       ? FP_ROLE_ACCUMULATE
		       : FP_ROLE_STORE;
}

/* Are the bytes that it touches those that the operand's address and size name? */
static bool names_its_bytes(const struct fp_decoded *decoded, const ZydisDecodedOperand *memory)
{
	const ZydisDecodedInstruction *z = &decoded->instruction;
	bool bit_string = z->meta.category == ZYDIS_CATEGORY_BITBYTE && z->operand_count > 1 &&
			  decoded->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
			  z->operand_count_visible == 2;

	return !fp_zydis_ignores_memory(z) && !fp_zydis_is_thread_local(memory) && !bit_string &&
	       z->address_width == 64 && memory->size >= 8 && memory->size <= 512 &&
	       z->mnemonic != ZYDIS_MNEMONIC_XLAT && z->meta.category != ZYDIS_CATEGORY_AMX_TILE;
}

static void note_memory(const struct fp_decoded *decoded, const ZydisDecodedOperand *memory,
			struct fp_instruction *instruction)
{
	const ZydisDecodedInstruction *z = &decoded->instruction;
	struct fp_operand operand = { (int32_t)memory->mem.disp.value,
				      fp_zydis_gpr(memory->mem.base),
				      fp_zydis_gpr(memory->mem.index),
				      memory->mem.scale ? fp_log2(memory->mem.scale) : 0 };

	if (z->mnemonic == ZYDIS_MNEMONIC_NOP)
		return;
	instruction->reads |= fp_operand_registers(&operand);
	if (memory->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && operand.base == FP_RSP)
		return;
	instruction->operand = operand;
	instruction->has_operand = true;
	if (memory->mem.base == ZYDIS_REGISTER_EIP)
		instruction->flow = FP_FLOW_IMMOVABLE;
	if (!names_its_bytes(decoded, memory)) {
		/* Looking its target up would mean reading it another way. */
		if (instruction->flow == FP_FLOW_INDIRECT_JUMP)
			instruction->flow = FP_FLOW_IMMOVABLE;
		return;
	}
	instruction->role = role_of(z, memory);
	instruction->size = (uint8_t)(memory->size / 8);
	instruction->needs_aligned = z->meta.exception_class == ZYDIS_EXCEPTION_CLASS_SSE1 ||
				     z->meta.exception_class == ZYDIS_EXCEPTION_CLASS_AVX1;
	fp_zydis_lanes(decoded, memory, instruction);
}

static void note_flags(const ZydisDecodedInstruction *z, struct fp_instruction *instruction)
{
	const ZydisAccessedFlags *flags = z->cpu_flags;

	if (!flags)
		return;

	fp_registers written = (flags->modified | flags->set_0 | flags->set_1 | flags->undefined)
			       << FP_FLAGS_SHIFT;
	instruction->reads |= flags->tested << FP_FLAGS_SHIFT & FP_FLAGS;
	instruction->writes |= written & FP_FLAGS;
	/* With a count of zero these leave the flags as they were. */
	bool counted = z->meta.category == ZYDIS_CATEGORY_STRINGOP ||
		       (instruction->operation == FP_OP_SHIFT && !z->raw.imm[0].size);
	if (!counted)
		instruction->kills |= written & FP_FLAGS;
}

static uint8_t whole_register(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size >= 32
		       ? fp_zydis_gpr(operand->reg.value)
		       : FP_GPR_NONE;
}

static uint8_t vector_of(const struct fp_decoded *decoded, size_t operand)
{
	return operand < decoded->instruction.operand_count_visible &&
			       decoded->operands[operand].type == ZYDIS_OPERAND_TYPE_REGISTER
		       ? (uint8_t)fp_zydis_vector(decoded->operands[operand].reg.value)
		       : FP_VECTOR_COUNT;
}

static enum fp_operation operation_of(const struct fp_decoded *decoded,
				      const struct fp_instruction *instruction)
{
	const ZydisDecodedInstruction *z = &decoded->instruction;
	bool constant = z->raw.imm[0].size;
	bool twice = instruction->source != FP_GPR_NONE &&
		     instruction->source == instruction->destination;

	switch (z->mnemonic) {
	case ZYDIS_MNEMONIC_NOP:
	case ZYDIS_MNEMONIC_ENDBR64:
		return FP_OP_PADDING;
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVSXD:
		return constant ? FP_OP_CONSTANT : FP_OP_MOVE;
	case ZYDIS_MNEMONIC_LEA:
		return FP_OP_ADDRESS;
	case ZYDIS_MNEMONIC_XOR:
		return twice ? FP_OP_CONSTANT : FP_OP_OTHER;
	case ZYDIS_MNEMONIC_SUB:
		return constant ? FP_OP_ADD_CONSTANT : FP_OP_OTHER;
	case ZYDIS_MNEMONIC_ADD:
		return constant ? FP_OP_ADD_CONSTANT : FP_OP_ADD;
	case ZYDIS_MNEMONIC_TEST:
		return twice ? FP_OP_COMPARE : FP_OP_OTHER;
	case ZYDIS_MNEMONIC_CMP:
		return FP_OP_COMPARE;
	case ZYDIS_MNEMONIC_MOVSS:
	case ZYDIS_MNEMONIC_MOVSD:
	case ZYDIS_MNEMONIC_VMOVSS:
	case ZYDIS_MNEMONIC_VMOVSD:
		return instruction->vectors[0] < FP_VECTOR_COUNT ? FP_OP_LOAD_FLOAT : FP_OP_OTHER;
	case ZYDIS_MNEMONIC_COMISS:
	case ZYDIS_MNEMONIC_COMISD:
	case ZYDIS_MNEMONIC_UCOMISS:
	case ZYDIS_MNEMONIC_UCOMISD:
	case ZYDIS_MNEMONIC_VCOMISS:
	case ZYDIS_MNEMONIC_VCOMISD:
	case ZYDIS_MNEMONIC_VUCOMISS:
	case ZYDIS_MNEMONIC_VUCOMISD:
		return FP_OP_COMPARE_FLOATS;
	case ZYDIS_MNEMONIC_XCHG:
		return FP_OP_EXCHANGE;
	case ZYDIS_MNEMONIC_STD:
		return FP_OP_DIRECTION;
	case ZYDIS_MNEMONIC_PUSH:
		return FP_OP_PUSH;
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_LEAVE:
		return FP_OP_POP;
	default:
		return z->meta.category == ZYDIS_CATEGORY_SHIFT ||
				       z->meta.category == ZYDIS_CATEGORY_ROTATE
			       ? FP_OP_SHIFT
			       : FP_OP_OTHER;
	}
}

/* Where Zydis's tables say less than programs rely on. */
static void correct(const ZydisDecodedInstruction *z, struct fp_instruction *instruction)
{
	bool enters_kernel = z->meta.category == ZYDIS_CATEGORY_SYSCALL ||
			     z->meta.category == ZYDIS_CATEGORY_INTERRUPT;

	if (enters_kernel || z->meta.category == ZYDIS_CATEGORY_SYSTEM ||
	    z->meta.category == ZYDIS_CATEGORY_IO || z->meta.category == ZYDIS_CATEGORY_VTX ||
	    z->mnemonic == ZYDIS_MNEMONIC_PUSHFQ) {
		instruction->reads |= FP_GENERAL_REGISTERS;
		instruction->kills = 0;
	}
	if (enters_kernel)
		instruction->writes |= FP_REGISTER(FP_RAX);
	if (enters_kernel || z->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
	    z->mnemonic == ZYDIS_MNEMONIC_PAUSE ||
	    (z->mnemonic == ZYDIS_MNEMONIC_XCHG && instruction->has_operand))
		instruction->operation = FP_OP_SYNCHRONIZE;
	/* A source of zero leaves the destination as it was. */
	if (z->mnemonic == ZYDIS_MNEMONIC_BSF || z->mnemonic == ZYDIS_MNEMONIC_BSR ||
	    z->mnemonic == ZYDIS_MNEMONIC_RDSSPQ || z->mnemonic == ZYDIS_MNEMONIC_RDSSPD)
		instruction->kills &= FP_FLAGS;
	if (instruction->operation == FP_OP_CONSTANT && z->mnemonic == ZYDIS_MNEMONIC_XOR)
		instruction->reads = 0;
}

static void describe(const struct fp_decoded *decoded, struct fp_instruction *instruction)
{
	const ZydisDecodedInstruction *z = &decoded->instruction;
	uint8_t visible = z->operand_count_visible;

	*instruction = (struct fp_instruction){
		.operand = { .base = FP_GPR_NONE, .index = FP_GPR_NONE },
		.length = z->length,
		.flow = flow_of(decoded),
		.destination = visible > 0 ? whole_register(&decoded->operands[0]) : FP_GPR_NONE,
		.source = visible > 1 ? whole_register(&decoded->operands[1]) : FP_GPR_NONE,
		.width = z->operand_width / 8,
		.vectors = { vector_of(decoded, 0), vector_of(decoded, 1) },
		.displacement_at = z->raw.disp.offset,
		.displacement_size = z->raw.disp.size / 8,
		.immediate_at = z->raw.imm[0].offset,
		.immediate_size = z->raw.imm[0].size / 8,
		.negates = z->mnemonic == ZYDIS_MNEMONIC_SUB,
	};
	instruction->operation = operation_of(decoded, instruction);
	for (unsigned i = 0; i < z->operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
			note_memory(decoded, operand, instruction);
		else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
			 instruction->operation != FP_OP_PADDING)
			note_register(operand, instruction);
	}
	note_flags(z, instruction);
	correct(z, instruction);
}

/* The low half of a number of eight bytes. */
static int32_t signed_at(const uint8_t *bytes, size_t size)
{
	int32_t value;
	unsigned unused = size < sizeof(value) ? 8 * (unsigned)(sizeof(value) - size) : 0;

	memcpy(&value, bytes, sizeof(value));
	return (int32_t)((uint32_t)value << unused) >> unused;
}

static void read_immediate(const uint8_t *code, struct fp_instruction *instruction)
{
	if (!instruction->immediate_size)
		return;

	int32_t value = signed_at(code + instruction->immediate_at, instruction->immediate_size);
	instruction->immediate = instruction->negates ? (int32_t)(0U - (uint32_t)value) : value;
	if (instruction->operation == FP_OP_SHIFT && value % 32 == 0)
		instruction->kills &= ~FP_FLAGS;
}

/* Zydis takes ten times as long as the rest of a translation, and most instructions differ only in
 * their numbers. So a description is kept under the bytes that come before those. No such run of
 * bytes is the start of another. */
enum { LONGEST_KEY = 7, KEY_BITS = 13, TEMPLATES = 1 << (KEY_BITS - 1) };

static struct template
{
	uint64_t key;
	struct fp_instruction instruction;
}
templates[TEMPLATES];
static uint16_t template_by_key[1 << KEY_BITS];
static size_t template_count = 1;

static uint64_t key_of(uint64_t bytes, size_t length)
{
	return bytes << (64 - 8 * length) | length;
}

static uint16_t *place_of(uint64_t key)
{
	return &template_by_key[(key ^ key >> 32) * FP_HASH_MULTIPLIER >> (64 - KEY_BITS)];
}

static void remember(uint64_t bytes, const ZydisDecodedInstruction *z,
		     const struct fp_instruction *instruction)
{
	size_t length =
		instruction->length - instruction->displacement_size - instruction->immediate_size;

	/* The other encodings scale their displacement, or put the opcode last. */
	if (length > LONGEST_KEY || z->raw.imm[1].size ||
	    (z->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
	     z->encoding != ZYDIS_INSTRUCTION_ENCODING_VEX))
		return;

	uint64_t key = key_of(bytes, length);
	uint16_t *place = place_of(key);
	size_t chosen = *place ? *place : template_count;
	if (chosen == TEMPLATES)
		return;
	template_count += !*place;
	/* The key goes in last: another thread may fork at any moment. */
	templates[chosen].key = 0;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	templates[chosen].instruction = *instruction;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	templates[chosen].key = key;
	*place = (uint16_t)chosen;
}

static const struct fp_instruction *recall(uint64_t bytes)
{
	for (size_t length = 1; length <= LONGEST_KEY; length++) {
		uint64_t key = key_of(bytes, length);
		const struct template *found = &templates[*place_of(key)];

		if (found->key == key)
			return &found->instruction;
	}
	return NULL;
}

bool fp_instruction_decode(const uint8_t *code, size_t available, struct fp_instruction *decoded)
{
	uint64_t bytes;

	memcpy(&bytes, code, sizeof(bytes));

	const struct fp_instruction *known = recall(bytes);
	if (known) {
		if (known->length > available)
			return false;
		*decoded = *known;
		if (known->displacement_size)
			decoded->operand.displacement =
				signed_at(code + known->displacement_at, known->displacement_size);
	} else {
		struct fp_decoded full;

		if (!fp_zydis_decode(code, available, &full))
			return false;
		describe(&full, decoded);
		remember(bytes, &full.instruction, decoded);
	}
	read_immediate(code, decoded);
	return true;
}
