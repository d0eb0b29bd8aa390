/* execute.c - what instructions do to the model of model.h. */
#include "lib/arch/x86_64/code/model.h"

#include <string.h>

struct step {
	struct fp_model *model;
	const ZydisDecodedInstruction *z;
	const ZydisDecodedOperand *operands;
	size_t size; /* of the first operand */
};

static struct fp_value get(const struct step *s, size_t operand)
{
	return fp_model_read(s->model, &s->operands[operand]).halves[0];
}

static void put(const struct step *s, size_t operand, struct fp_value value)
{
	fp_model_write(s->model, &s->operands[operand],
		       (struct fp_wide_value){ { value, fp_value_of(0) } });
}

static void set_flags(const struct step *s, enum fp_flags_from from, struct fp_value left,
		      struct fp_value right)
{
	s->model->flags = (struct fp_model_flags){ from, left, right, s->size };
}

static void put_logical(const struct step *s, struct fp_value result)
{
	put(s, 0, result);
	set_flags(s, FP_FLAGS_AND, result, fp_value_of(UINT64_MAX));
}

static bool is_one_register(const struct step *s, size_t first)
{
	return s->operands[first].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       s->operands[first + 1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       s->operands[first].reg.value == s->operands[first + 1].reg.value;
}

static bool has_constant(const struct step *s)
{
	return s->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

static struct fp_value extend_sign(struct fp_value value, size_t size)
{
	unsigned unused = 64 - 8 * (unsigned)size;

	value.bits = (uint64_t)((int64_t)(value.bits << unused) >> unused);
	value.unset = (uint64_t)((int64_t)(value.unset << unused) >> unused);
	return value;
}

static void add(const struct step *s, struct fp_value right, bool subtracts)
{
	struct fp_value left = get(s, 0);

	if (subtracts && is_one_register(s, 0))
		left = right = fp_value_of(0);
	put(s, 0, fp_value_add(left, right, subtracts));
	set_flags(s, subtracts ? FP_FLAGS_DIFFERENCE : FP_FLAGS_SUM, left, right);
}

/* Two variables are combined like this where a compiler has evaluated both sides of a condition. So
 * their unset bits are followed only where a number is put together from bytes. */
static struct fp_value combine(const struct step *s, bool is_or)
{
	struct fp_value a = get(s, 0), b = get(s, 1);
	uint64_t bits = is_or ? a.bits | b.bits : a.bits & b.bits;

	if (is_one_register(s, 0))
		return a;
	if (has_constant(s))
		return fp_value_from(a, b, bits, a.unset & (is_or ? ~b.bits : b.bits));

	uint64_t unset = a.unset | b.unset;
	uint64_t shared = (a.bits | a.unset) & (b.bits | b.unset);
	if (!unset || (a.known && b.known && !is_or && !(shared & unset)))
		return fp_value_from(a, b, bits, 0);
	if (a.known && b.known && is_or && !shared && (unset & FP_REPEAT(1)) * UINT8_MAX == unset)
		return fp_value_from(a, b, bits, unset);
	return (struct fp_value){ 0 };
}

static void shift(const struct step *s)
{
	struct fp_value value = get(s, 0), count = get(s, 1);
	unsigned by = count.bits % (s->size == sizeof(uint64_t) ? 64 : 32);
	bool is_signed = s->z->mnemonic == ZYDIS_MNEMONIC_SAR;

	if (!count.known || count.unset) {
		value = fp_value_blend(count, count, s->size);
	} else if (s->z->mnemonic == ZYDIS_MNEMONIC_SHL) {
		value.bits <<= by;
		value.unset <<= by;
	} else {
		value = is_signed ? extend_sign(value, s->size) : value;
		value.bits = is_signed ? (uint64_t)((int64_t)value.bits >> by) : value.bits >> by;
		value.unset =
			is_signed ? (uint64_t)((int64_t)value.unset >> by) : value.unset >> by;
	}
	put(s, 0, value);
	/* The carry is not modelled. */
	set_flags(s, FP_FLAGS_OTHER, value, value);
}

static bool is_whole(struct fp_value value, size_t size)
{
	return !value.unset || value.unset & 1 || (value.unset & fp_size_mask(size)) == 0;
}

static void multiply(const struct step *s)
{
	size_t last = s->z->operand_count_visible - 1U;
	struct fp_value a = get(s, last - 1), b = get(s, last);
	struct fp_value product = fp_value_blend(a, b, s->size);

	if (!is_whole(a, s->size) || !is_whole(b, s->size) || (a.known && !a.bits && !a.unset) ||
	    (b.known && !b.bits && !b.unset))
		product.unset = 0;
	product.bits = a.bits * b.bits;
	product.known = (a.known && b.known) || product.unset;
	put(s, 0, product);
	set_flags(s, FP_FLAGS_OTHER, (struct fp_value){ 0 }, (struct fp_value){ 0 });
}

/* Division, and multiplication into two registers. */
static void widening(const struct step *s)
{
	struct fp_value *general = s->model->general;
	struct fp_value accumulator = general[FP_RAX];

	accumulator.unset &= fp_size_mask(s->size);

	struct fp_value result = fp_value_blend(accumulator, get(s, 0), s->size);
	general[FP_RAX] = result;
	if (s->size > 1)
		general[FP_RDX] = result;
	set_flags(s, FP_FLAGS_OTHER, (struct fp_value){ 0 }, (struct fp_value){ 0 });
}

static void choose(const struct step *s)
{
	struct fp_value condition = fp_model_condition(s->model, s->z->opcode % 16);
	struct fp_value kept = get(s, 0), other = get(s, 1);
	struct fp_value result = condition.bits ? other : kept;

	if (condition.unset && kept.known && other.known) {
		bool known = condition.known;

		result = fp_value_from(condition, result, result.bits,
				       (kept.bits ^ other.bits) | kept.unset | other.unset);
		result.known = known;
		result.chosen = true;
	} else if (!condition.known || condition.unset || result.unset) {
		result = (struct fp_value){ 0 };
	}
	put(s, 0, result);
}

static void set_if(const struct step *s)
{
	struct fp_value condition = fp_model_condition(s->model, s->z->opcode % 16);

	/* Its other bits are zero, and for the unset one any value will do. */
	condition.known |= condition.unset;
	put(s, 0, condition);
}

static void push(const struct step *s)
{
	struct fp_value *sp = &s->model->general[FP_RSP];
	struct fp_wide_value value = fp_model_read(s->model, &s->operands[0]);

	sp->bits -= sizeof(uintptr_t);
	fp_model_store(s->model, *sp, sizeof(uintptr_t), value);
}

static struct fp_value pop(struct fp_model *model)
{
	struct fp_value *sp = &model->general[FP_RSP];
	struct fp_value value = fp_model_load(model, *sp, sizeof(uintptr_t)).halves[0];

	sp->bits += sizeof(uintptr_t);
	return value;
}

static bool execute_move(const struct step *s)
{
	struct fp_value *general = s->model->general;

	switch (s->z->mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
		put(s, 0, get(s, 1));
		return true;
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CWDE:
	case ZYDIS_MNEMONIC_CDQE:
		put(s, 0, extend_sign(get(s, 1), s->operands[1].size / 8));
		return true;
	case ZYDIS_MNEMONIC_LEA:
		put(s, 0, fp_model_address(s->model, &s->operands[1]));
		return true;
	case ZYDIS_MNEMONIC_PUSH:
		push(s);
		return true;
	case ZYDIS_MNEMONIC_POP:
		put(s, 0, pop(s->model));
		return true;
	case ZYDIS_MNEMONIC_LEAVE:
		general[FP_RSP] = general[FP_RBP];
		general[FP_RBP] = pop(s->model);
		return true;
	default:
		break;
	}
	if (s->z->meta.category == ZYDIS_CATEGORY_SETCC)
		set_if(s);
	else if (s->z->meta.category == ZYDIS_CATEGORY_CMOV)
		choose(s);
	else
		return false;
	return true;
}

static void exclusive_or(const struct step *s)
{
	struct fp_value a = get(s, 0), b = get(s, 1);

	/* With a variable, this is also how a field is merged into a word. */
	if (is_one_register(s, 0))
		put_logical(s, fp_value_of(0));
	else if (has_constant(s) || !(a.unset | b.unset))
		put_logical(s, fp_value_from(a, b, a.bits ^ b.bits, a.unset));
	else
		put_logical(s, (struct fp_value){ 0 });
}

static bool execute_arithmetic(const struct step *s)
{
	ZydisMnemonic mnemonic = s->z->mnemonic;

	switch (mnemonic) {
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		add(s, get(s, 1), mnemonic == ZYDIS_MNEMONIC_SUB);
		break;
	case ZYDIS_MNEMONIC_INC:
	case ZYDIS_MNEMONIC_DEC:
		add(s, fp_value_of(1), mnemonic == ZYDIS_MNEMONIC_DEC);
		break;
	case ZYDIS_MNEMONIC_NEG:
		set_flags(s, FP_FLAGS_DIFFERENCE, fp_value_of(0), get(s, 0));
		put(s, 0, fp_value_add(fp_value_of(0), get(s, 0), true));
		break;
	case ZYDIS_MNEMONIC_NOT:
		put(s, 0, fp_value_add(fp_value_of(UINT64_MAX), get(s, 0), true));
		break;
	case ZYDIS_MNEMONIC_CMP:
		set_flags(s, FP_FLAGS_DIFFERENCE, get(s, 0), get(s, 1));
		break;
	case ZYDIS_MNEMONIC_TEST:
		set_flags(s, FP_FLAGS_AND, combine(s, false), fp_value_of(UINT64_MAX));
		break;
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_OR:
		put_logical(s, combine(s, mnemonic == ZYDIS_MNEMONIC_OR));
		break;
	case ZYDIS_MNEMONIC_XOR:
		exclusive_or(s);
		break;
	case ZYDIS_MNEMONIC_SHL:
	case ZYDIS_MNEMONIC_SHR:
	case ZYDIS_MNEMONIC_SAR:
		shift(s);
		break;
	case ZYDIS_MNEMONIC_IMUL:
	case ZYDIS_MNEMONIC_MUL:
	case ZYDIS_MNEMONIC_DIV:
	case ZYDIS_MNEMONIC_IDIV:
		(s->z->operand_count_visible > 1 ? multiply : widening)(s);
		break;
	default:
		return false;
	}
	return true;
}

/* SSE and AVX share their opcodes, so those say what an instruction does in either form. */
static bool execute_vector(const struct step *s)
{
	if (s->z->opcode_map != ZYDIS_OPCODE_MAP_0F || s->z->avx.mask.reg > ZYDIS_REGISTER_K0 ||
	    s->z->meta.category == ZYDIS_CATEGORY_MMX || !s->z->operand_count_visible)
		return false;

	size_t last = s->z->operand_count_visible - 1U;
	bool scalar = s->operands[last].size <= 64;
	switch (s->z->opcode) {
	case 0x10: /* movups, movss and the like */
	case 0x11:
	case 0x28: /* movaps */
	case 0x29:
	case 0x6e: /* movd and movq */
	case 0x7e:
	case 0xd6:
	case 0x6f: /* movdqa and movdqu */
	case 0x7f:
		fp_model_write(s->model, &s->operands[0],
			       fp_model_read(s->model, &s->operands[last]));
		return true;
	case 0x2e: /* ucomiss and comiss */
	case 0x2f:
		set_flags(s, FP_FLAGS_OTHER, get(s, 0), get(s, 1));
		/* Zydis gives some of these a whole vector. */
		s->model->flags.size = s->operands[0].element_size / 8;
		return true;
	case 0x2a: /* conversions */
	case 0x2c:
	case 0x2d:
	case 0x5a:
	case 0x51: /* sqrt */
		if (scalar)
			put(s, 0, fp_value_blend(get(s, last), get(s, last), sizeof(uint64_t)));
		return scalar;
	case 0x58: /* add, mul, sub and div */
	case 0x59:
	case 0x5c:
	case 0x5e:
		if (scalar)
			put(s, 0, fp_value_blend(get(s, last - 1), get(s, last), sizeof(uint64_t)));
		return scalar;
	case 0x54: /* andps and xorps with a constant: fabs and negation */
	case 0x57:
		scalar = s->operands[last].type == ZYDIS_OPERAND_TYPE_MEMORY &&
			 s->operands[last].mem.base == ZYDIS_REGISTER_RIP;
		if (scalar)
			put(s, 0,
			    fp_value_from(get(s, last - 1), (struct fp_value){ 0 }, 0,
					  get(s, last - 1).unset));
		return scalar;
	default:
		return false;
	}
}

static struct fp_value *x87_of(const struct step *s, size_t operand)
{
	return &s->model->x87[(s->operands[operand].reg.value - ZYDIS_REGISTER_ST0) %
			      FP_MODEL_X87_DEPTH];
}

/* Just enough for a comparison of long doubles. */
static bool execute_x87(const struct step *s)
{
	struct fp_value *stack = s->model->x87;
	struct fp_value value = { 0 };
	size_t rest = (FP_MODEL_X87_DEPTH - 1) * sizeof(*stack);

	switch (s->z->mnemonic) {
	case ZYDIS_MNEMONIC_FLD:
		value = s->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY ? get(s, 0)
									 : *x87_of(s, 0);
		/* fall through */
	case ZYDIS_MNEMONIC_FLDZ:
	case ZYDIS_MNEMONIC_FLD1:
		memmove(stack + 1, stack, rest);
		stack[0] = fp_value_blend(value, value, sizeof(uint64_t));
		return true;
	case ZYDIS_MNEMONIC_FXCH:
		value = *x87_of(s, 0);
		*x87_of(s, 0) = *x87_of(s, 1);
		*x87_of(s, 1) = value;
		return true;
	case ZYDIS_MNEMONIC_FCOMI:
	case ZYDIS_MNEMONIC_FCOMIP:
	case ZYDIS_MNEMONIC_FUCOMI:
	case ZYDIS_MNEMONIC_FUCOMIP:
		s->model->flags = (struct fp_model_flags){ FP_FLAGS_OTHER, *x87_of(s, 0),
							   *x87_of(s, 1), sizeof(uint64_t) };
		memset(stack, 0, FP_MODEL_X87_DEPTH * sizeof(*stack));
		return true;
	default:
		if (s->z->meta.isa_ext == ZYDIS_ISA_EXT_X87)
			memset(stack, 0, FP_MODEL_X87_DEPTH * sizeof(*stack));
		return false;
	}
}

/* All that it writes becomes set, and unknown. */
static void execute_unknown(const struct step *s)
{
	const ZydisAccessedFlags *flags = s->z->cpu_flags;

	for (size_t i = 0; i < s->z->operand_count; i++)
		if (s->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
			fp_model_write(s->model, &s->operands[i], (struct fp_wide_value){ 0 });
	if (flags && flags->modified | flags->set_0 | flags->set_1 | flags->undefined)
		s->model->flags = (struct fp_model_flags){ 0 };
	s->model->lost |= s->z->meta.category == ZYDIS_CATEGORY_STRINGOP ||
			  s->z->meta.category == ZYDIS_CATEGORY_SYSCALL ||
			  s->z->meta.category == ZYDIS_CATEGORY_INTERRUPT ||
			  s->z->attributes & ZYDIS_ATTRIB_HAS_LOCK;
}

void fp_model_execute(struct fp_model *model, const struct fp_decoded *decoded)
{
	struct step s = { model, &decoded->instruction, decoded->operands,
			  decoded->operands[0].size / 8 };

	if (s.z->mnemonic != ZYDIS_MNEMONIC_NOP && !execute_move(&s) && !execute_arithmetic(&s) &&
	    !execute_vector(&s) && !execute_x87(&s))
		execute_unknown(&s);
}
