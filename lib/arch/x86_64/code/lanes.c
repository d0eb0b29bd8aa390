#include "lib/arch/x86_64/code/lanes.h"

#include "lib/arch/x86_64/code/zydis.h"
#include "lib/arch/x86_64/peek.h"

enum { DIRECTION_FLAG = 0x400, LARGEST_VECTOR = 64, SIGN = 0x80 };

static void describe_string(const ZydisDecodedInstruction *z, struct fp_instruction *instruction)
{
	enum { MOVS = 0xa4, CMPS = 0xa6, STOS = 0xaa, LODS = 0xac, WIDE = 1 };
	struct fp_lanes *lanes = &instruction->lanes;

	switch (z->opcode & ~WIDE) {
	case MOVS:
		lanes->kind = FP_LANES_COPY;
		break;
	case CMPS:
		lanes->kind = FP_LANES_COMPARE;
		break;
	case STOS:
		lanes->kind = FP_LANES_FILL;
		break;
	default:
		lanes->kind = (z->opcode & ~WIDE) == LODS ? FP_LANES_LOAD : FP_LANES_SEARCH;
	}
	lanes->size = instruction->size;
	lanes->repeats = z->attributes &
			 (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
	lanes->while_equal = z->attributes & ZYDIS_ATTRIB_HAS_REPE;
	/* The operand's registers are the pointers that it uses. */
	instruction->operand =
		(struct fp_operand){ .base = lanes->kind == FP_LANES_LOAD ? FP_RSI : FP_RDI,
				     .index = lanes->kind == FP_LANES_COPY ||
							      lanes->kind == FP_LANES_COMPARE
						      ? FP_RSI
						      : FP_GPR_NONE };
	if (!lanes->repeats && instruction->operand.index == FP_GPR_NONE)
		lanes->kind = FP_LANES_NONE;
}

static void describe_scattered(const struct fp_decoded *decoded, const ZydisDecodedOperand *memory,
			       struct fp_lanes *lanes)
{
	const ZydisDecodedInstruction *z = &decoded->instruction;

	lanes->kind = FP_LANES_SCATTERED;
	lanes->size = z->raw.vex.W && z->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX ? 8 : 4;
	if (z->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && z->raw.evex.W)
		lanes->size = 8;
	lanes->index = (uint8_t)fp_zydis_vector(memory->mem.index);
	lanes->index_size = z->opcode & 1 ? 8 : 4;
	lanes->count = (uint8_t)(z->avx.vector_length / 8 / FP_MAX(lanes->size, lanes->index_size));
	if (z->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX) {
		lanes->mask_is_vector = true;
		lanes->mask = (uint8_t)fp_zydis_vector(decoded->operands[2].reg.value);
	}
}

/* The size of a lane, if a vector's sign bits are its mask. Otherwise 0. */
static uint8_t sign_masked_lane(ZydisMnemonic mnemonic)
{
	switch (mnemonic) {
	case ZYDIS_MNEMONIC_MASKMOVDQU:
	case ZYDIS_MNEMONIC_VMASKMOVDQU:
		return 1;
	case ZYDIS_MNEMONIC_VMASKMOVPS:
	case ZYDIS_MNEMONIC_VPMASKMOVD:
		return 4;
	case ZYDIS_MNEMONIC_VMASKMOVPD:
	case ZYDIS_MNEMONIC_VPMASKMOVQ:
		return 8;
	default:
		return 0;
	}
}

static void describe_masked(const struct fp_decoded *decoded, const ZydisDecodedOperand *memory,
			    struct fp_instruction *instruction)
{
	const ZydisDecodedInstruction *z = &decoded->instruction;
	struct fp_lanes *lanes = &instruction->lanes;
	bool packed = z->meta.category == ZYDIS_CATEGORY_COMPRESS ||
		      z->meta.category == ZYDIS_CATEGORY_EXPAND;

	lanes->kind = packed ? FP_LANES_PACKED : FP_LANES_MASKED;
	lanes->size = (uint8_t)FP_MAX(memory->element_size / 8, 1);
	lanes->count = instruction->size / lanes->size;
}

void fp_zydis_lanes(const struct fp_decoded *decoded, const ZydisDecodedOperand *memory,
		    struct fp_instruction *instruction)
{
	const ZydisDecodedInstruction *z = &decoded->instruction;
	struct fp_lanes *lanes = &instruction->lanes;
	bool has_mask = z->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX &&
			z->avx.mask.reg > ZYDIS_REGISTER_K0;
	uint8_t lane = sign_masked_lane(z->mnemonic);

	lanes->mask = has_mask ? (uint8_t)(z->avx.mask.reg - ZYDIS_REGISTER_K0) : 0;
	if (z->meta.category == ZYDIS_CATEGORY_STRINGOP) {
		describe_string(z, instruction);
	} else if (memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
		describe_scattered(decoded, memory, lanes);
	} else if (lane) {
		*lanes = (struct fp_lanes){ .kind = FP_LANES_MASKED,
					    .count = instruction->size / lane,
					    .size = lane,
					    .mask = (uint8_t)fp_zydis_vector(
						    decoded->operands[1].reg.value),
					    .mask_is_vector = true };
	} else if (has_mask) {
		describe_masked(decoded, memory, instruction);
	} else if (z->mnemonic == ZYDIS_MNEMONIC_MASKMOVQ) {
		instruction->role = FP_ROLE_NONE;
	}
}

/* A callout leaves the mask registers, and all but the low quarter of each vector, untouched. */

#define EACH_OF_8(X) \
	X(0)         \
	X(1)         \
	X(2)         \
	X(3)         \
	X(4)         \
	X(5)         \
	X(6)         \
	X(7)
#define EACH_OF_16(X)     \
	EACH_OF_8(X) X(8) \
	X(9)              \
	X(10)             \
	X(11)             \
	X(12)             \
	X(13)             \
	X(14)             \
	X(15)
#define EACH_OF_32(X) \
	EACH_OF_16(X) \
	X(16)         \
	X(17)         \
	X(18)         \
	X(19)         \
	X(20)         \
	X(21)         \
	X(22)         \
	X(23)         \
	X(24)         \
	X(25)         \
	X(26)         \
	X(27)         \
	X(28)         \
	X(29)         \
	X(30)         \
	X(31)
#define STORE_CASE(number, instruction)                                         \
	case number:                                                            \
		__asm__ volatile(instruction #number ", %0" : "=m"(*contents)); \
		break;
#define STORE_YMM(number) STORE_CASE(number, "vmovdqu %%ymm")
#define STORE_ZMM(number) STORE_CASE(number, "vmovdqu64 %%zmm")
#define STORE_KW(number) STORE_CASE(number, "kmovw %%k")
#define STORE_KQ(number) STORE_CASE(number, "kmovq %%k")

union contents {
	uint8_t bytes[LARGEST_VECTOR];
	int32_t halves[LARGEST_VECTOR / 4];
	int64_t words[LARGEST_VECTOR / 8];
};

/* Each uses no instruction that the program's own does not prove to exist. */
static void read_vector(unsigned number, size_t size, const struct fp_callout_frame *frame,
			union contents *contents)
{
	if (size > 32 || number >= FP_COUNT(frame->vectors)) {
		switch (number) {
			EACH_OF_32(STORE_ZMM)
		}
	} else if (size > 16) {
		switch (number) {
			EACH_OF_16(STORE_YMM)
		}
	}
	if (number < FP_COUNT(frame->vectors)) {
		contents->words[0] = (int64_t)frame->vectors[number][0];
		contents->words[1] = (int64_t)frame->vectors[number][1];
	}
}

static uint64_t read_mask(const struct fp_lanes *lanes, const struct fp_callout_frame *frame)
{
	union contents storage;
	union contents *contents = &storage;
	uint64_t mask = 0;

	storage.words[0] = 0;
	if (lanes->mask_is_vector) {
		read_vector(lanes->mask, (size_t)lanes->count * lanes->size, frame, contents);
		for (unsigned i = 0; i < lanes->count; i++)
			mask |= (uint64_t)(storage.bytes[(i + 1) * lanes->size - 1] >= SIGN) << i;
		return mask;
	}
	if (lanes->count > 16) {
		switch (lanes->mask) {
			EACH_OF_8(STORE_KQ)
		}
	} else {
		switch (lanes->mask) {
			EACH_OF_8(STORE_KW)
		}
	}
	return (uint64_t)storage.words[0] & UINT64_MAX >> (64 - lanes->count);
}

struct visitor {
	bool (*visit)(const struct fp_touch *touch, void *data);
	void *data;
};

static bool each_vector_lane(const struct fp_lanes *lanes, const struct fp_operand *operand,
			     enum fp_role role, const struct fp_callout_frame *frame,
			     struct visitor visitor)
{
	uintptr_t start = fp_operand_address(operand, fp_callout_context(frame));
	uint64_t mask = read_mask(lanes, frame);
	union contents indexes;
	unsigned packed = 0;

	if (lanes->kind == FP_LANES_SCATTERED)
		read_vector(lanes->index, (size_t)lanes->count * lanes->index_size, frame,
			    &indexes);
	for (; mask; mask &= mask - 1) {
		unsigned lane = (unsigned)__builtin_ctzll(mask);
		uintptr_t offset =
			(uintptr_t)(lanes->kind == FP_LANES_PACKED ? packed++ : lane) * lanes->size;

		if (lanes->kind == FP_LANES_SCATTERED)
			offset = (uintptr_t)(lanes->index_size == 8 ? indexes.words[lane]
								    : indexes.halves[lane])
				 << operand->scale_shift;

		struct fp_touch touch = { start + offset, lanes->size, lanes->size, role, 0 };
		if (!visitor.visit(&touch, visitor.data))
			return false;
	}
	return true;
}

/* By bytes, so as not to touch a page that the instruction would not. */
static bool peek_element(uintptr_t address, size_t size, uint64_t *value)
{
	*value = 0;
	for (size_t i = 0; i < size; i++) {
		uint8_t byte;

		if (!fp_peek_byte(address + i, &byte))
			return false;
		*value |= (uint64_t)byte << 8 * i;
	}
	return true;
}

/* How many elements a comparison or a search looks at before it ends. */
static size_t elements_seen(const struct fp_lanes *lanes, const ucontext_t *context, size_t limit,
			    uintptr_t step)
{
	uintptr_t first = *fp_context_gpr(context, FP_RDI);
	uintptr_t second = *fp_context_gpr(context, FP_RSI);
	uint64_t wanted = *fp_context_gpr(context, FP_RAX) & UINT64_MAX >> (64 - 8 * lanes->size);
	size_t count = 0;

	for (bool going = true; going && count < limit; count++) {
		uint64_t found;

		going = peek_element(first + count * step, lanes->size, &found) &&
			(lanes->kind == FP_LANES_SEARCH ||
			 peek_element(second + count * step, lanes->size, &wanted)) &&
			(found == wanted) == lanes->while_equal;
	}
	return count;
}

static bool each_string(const struct fp_lanes *lanes, const ucontext_t *context,
			struct visitor visitor)
{
	bool downwards = context->uc_mcontext.gregs[REG_EFL] & DIRECTION_FLAG;
	size_t count = lanes->repeats ? *fp_context_gpr(context, FP_RCX) : 1;
	bool stores = lanes->kind == FP_LANES_COPY || lanes->kind == FP_LANES_FILL;

	if (lanes->kind == FP_LANES_COMPARE || lanes->kind == FP_LANES_SEARCH)
		count = elements_seen(lanes, context, count,
				      downwards ? -(uintptr_t)lanes->size : lanes->size);
	if (!count)
		return true;

	size_t size = FP_MIN(count, SIZE_MAX / 16) * lanes->size;
	uintptr_t back = downwards ? size - lanes->size : 0;
	struct fp_touch source = { *fp_context_gpr(context, FP_RSI) - back, size, lanes->size,
				   FP_ROLE_LOAD, 0 };
	struct fp_touch target = { *fp_context_gpr(context, FP_RDI) - back, size, lanes->size,
				   stores ? FP_ROLE_STORE : FP_ROLE_LOAD,
				   lanes->kind == FP_LANES_COPY ? source.address : 0 };
	if (lanes->kind != FP_LANES_FILL && lanes->kind != FP_LANES_SEARCH &&
	    !visitor.visit(&source, visitor.data))
		return false;
	return lanes->kind == FP_LANES_LOAD || visitor.visit(&target, visitor.data);
}

bool fp_lanes_each(const struct fp_lanes *lanes, const struct fp_operand *operand,
		   enum fp_role role, const struct fp_callout_frame *frame,
		   bool (*visit)(const struct fp_touch *touch, void *data), void *data)
{
	struct visitor visitor = { visit, data };

	return lanes->kind <= FP_LANES_SCATTERED
		       ? each_vector_lane(lanes, operand, role, frame, visitor)
		       : each_string(lanes, fp_callout_context(frame), visitor);
}
