#include "lib/arch/x86_64/code/model.h"

#include "lib/arch/x86_64/peek.h"

enum { HALF = sizeof(uint64_t) };

struct fp_value fp_value_from(struct fp_value a, struct fp_value b, uint64_t bits, uint64_t unset)
{
	struct fp_value result = a.unset ? a : b;

	result.bits = bits;
	result.unset = unset;
	result.known = a.known && b.known;
	result.chosen = false;
	return result;
}

/* A carry is unset where the least and the greatest possible results differ. */
struct fp_value fp_value_add(struct fp_value a, struct fp_value b, bool subtracts)
{
	uint64_t a_least = a.bits & ~a.unset, a_most = a.bits | a.unset;
	uint64_t b_least = b.bits & ~b.unset, b_most = b.bits | b.unset;
	uint64_t carries = subtracts ? (a_least - b_most) ^ (a_most - b_least)
				     : (a_least + b_least) ^ (a_most + b_most);

	return fp_value_from(a, b, subtracts ? a.bits - b.bits : a.bits + b.bits,
			     a.unset | b.unset | (a.known && b.known ? carries : 0));
}

struct fp_value fp_value_blend(struct fp_value a, struct fp_value b, size_t size)
{
	struct fp_value result = fp_value_from(a, b, 0, a.unset | b.unset ? fp_size_mask(size) : 0);

	/* One guess at unset bits is as good as another. */
	result.known = result.unset;
	return result;
}

struct fp_value fp_model_address(const struct fp_model *model, const ZydisDecodedOperand *memory)
{
	enum fp_gpr base = fp_zydis_gpr(memory->mem.base);
	enum fp_gpr index = fp_zydis_gpr(memory->mem.index);
	struct fp_value address = fp_value_of((uint64_t)memory->mem.disp.value);

	if (base != FP_GPR_NONE)
		address = fp_value_add(
			address, base == FP_GPR_PC ? fp_value_of(model->pc) : model->general[base],
			false);
	if (index < FP_GPR_COUNT) {
		struct fp_value scaled = model->general[index];

		scaled.bits *= memory->mem.scale;
		scaled.unset *= memory->mem.scale;
		address = fp_value_add(address, scaled, false);
	}
	if (memory->mem.segment == ZYDIS_REGISTER_FS)
		address = fp_value_add(address, fp_value_of((uintptr_t)__builtin_thread_pointer()),
				       false);
	address.known &= memory->mem.segment != ZYDIS_REGISTER_GS &&
			 memory->mem.type != ZYDIS_MEMOP_TYPE_VSIB;
	return address;
}

static struct fp_value load_byte(const struct fp_model *model, uintptr_t address)
{
	for (const struct fp_model_store *store = model->stores + model->store_count;
	     store-- != model->stores;) {
		size_t at = address - store->address;

		if (at >= store->size)
			continue;
		if (at >= 2 * HALF)
			return (struct fp_value){ 0 };

		struct fp_value byte = store->value.halves[at / HALF];
		size_t skipped = byte.unset ? (size_t)__builtin_ctzll(byte.unset) / 8 : 0;
		if (at % HALF > skipped && at % HALF - skipped < byte.source_size) {
			byte.source += at % HALF - skipped;
			byte.source_size -= (uint8_t)(at % HALF - skipped);
		}
		byte.bits = byte.bits >> 8 * (at % HALF) & UINT8_MAX;
		byte.unset = byte.unset >> 8 * (at % HALF) & UINT8_MAX;
		return byte;
	}

	uint8_t byte;
	return fp_peek_byte(address, &byte) ? fp_value_of(byte) : (struct fp_value){ 0 };
}

struct fp_wide_value fp_model_load(const struct fp_model *model, struct fp_value address,
				   size_t size)
{
	struct fp_wide_value value = { { fp_value_of(0), fp_value_of(0) } };

	if (!address.known)
		return (struct fp_wide_value){ 0 };
	for (size_t at = 0; at < FP_MIN(size, 2 * HALF); at++) {
		struct fp_value byte = load_byte(model, address.bits + at);
		struct fp_value *half = &value.halves[at / HALF];

		*half = fp_value_from(*half, byte, half->bits | byte.bits << 8 * (at % HALF),
				      half->unset | byte.unset << 8 * (at % HALF));
		half->chosen = byte.chosen;
	}
	value.halves[0].source_size = (uint8_t)FP_MIN(value.halves[0].source_size, size);
	return value;
}

void fp_model_store(struct fp_model *model, struct fp_value address, size_t size,
		    struct fp_wide_value value)
{
	if (!address.known || model->store_count == FP_MODEL_STORES)
		model->lost = true;
	else
		model->stores[model->store_count++] =
			(struct fp_model_store){ address.bits, size, value };
}

static struct fp_value narrow(struct fp_value value, size_t size)
{
	value.bits &= fp_size_mask(size);
	value.unset &= fp_size_mask(size);
	value.source_size = (uint8_t)FP_MIN(value.source_size, size);
	return value;
}

struct fp_wide_value fp_model_read(const struct fp_model *model, const ZydisDecodedOperand *operand)
{
	struct fp_wide_value value = { { { 0 }, fp_value_of(0) } };
	size_t size = operand->size / 8;

	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		return fp_model_load(model, fp_model_address(model, operand), size);
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		value.halves[0] = fp_value_of(operand->imm.value.u);
		return value;
	}

	ZydisRegister name = operand->reg.value;
	if (fp_zydis_gpr(name) < FP_GPR_COUNT) {
		value.halves[0] = model->general[fp_zydis_gpr(name)];
		value.halves[0].bits >>= fp_zydis_is_high_byte(name) ? 8 : 0;
		value.halves[0].unset >>= fp_zydis_is_high_byte(name) ? 8 : 0;
	} else if (fp_zydis_vector(name) < FP_VECTOR_COUNT) {
		value = model->vectors[fp_zydis_vector(name)];
	}
	value.halves[0] = narrow(value.halves[0], size);
	if (size <= HALF)
		value.halves[1] = fp_value_of(0);
	return value;
}

static void write_general(struct fp_value *whole, const ZydisDecodedOperand *operand,
			  struct fp_value value)
{
	unsigned shift = fp_zydis_is_high_byte(operand->reg.value) ? 8 : 0;
	uint64_t kept = ~(fp_size_mask(operand->size / 8) << shift);

	value = narrow(value, operand->size / 8);
	if (operand->size >= 32) {
		*whole = value;
		return;
	}
	/* Compilers leave anything in the rest, and never use it. */
	value.bits = (whole->known ? whole->bits & kept : 0) | value.bits << shift;
	value.unset <<= shift;
	value.known &= whole->known;
	*whole = value;
}

void fp_model_write(struct fp_model *model, const ZydisDecodedOperand *operand,
		    struct fp_wide_value value)
{
	ZydisRegister name = operand->reg.value;

	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		fp_model_store(model, fp_model_address(model, operand), operand->size / 8, value);
	else if (fp_zydis_gpr(name) < FP_GPR_COUNT)
		write_general(&model->general[fp_zydis_gpr(name)], operand, value.halves[0]);
	else if (fp_zydis_vector(name) < FP_VECTOR_COUNT)
		model->vectors[fp_zydis_vector(name)] = value;
}

static bool holds(const struct fp_model_flags *flags, unsigned condition, uint64_t a, uint64_t b)
{
	uint64_t mask = fp_size_mask(flags->size);
	uint64_t top = mask ^ mask >> 1;
	uint64_t result = a & b;
	bool carry = false;
	bool overflow = false;

	if (flags->from == FP_FLAGS_DIFFERENCE) {
		result = a - b;
		carry = (a & mask) < (b & mask);
		overflow = (a ^ b) & (a ^ result) & top;
	} else if (flags->from == FP_FLAGS_SUM) {
		result = a + b;
		carry = (result & mask) < (a & mask);
		overflow = ~(a ^ b) & (a ^ result) & top;
	}

	bool zero = !(result & mask);
	bool sign = result & top;
	const bool tests[] = { overflow,
			       carry,
			       zero,
			       carry || zero,
			       sign,
			       !__builtin_parity((uint8_t)result),
			       sign != overflow,
			       zero || sign != overflow };
	return tests[condition / 2] != (condition & 1);
}

/* Values of the unset bits that are likely to give different results. */
static uint64_t variant(struct fp_value value, uint64_t other, size_t size, unsigned number)
{
	uint64_t lower = fp_size_mask(size) >> 1;
	const uint64_t choices[] = { 0, UINT64_MAX, lower, ~lower, other, 0 - other };

	return (value.bits & ~value.unset) | (choices[number] & value.unset);
}

struct fp_value fp_model_condition(const struct fp_model *model, unsigned condition)
{
	enum { VARIANTS = 6 };
	const struct fp_model_flags *flags = &model->flags;
	struct fp_value a = flags->left, b = flags->right;
	uint64_t mask = fp_size_mask(flags->size);
	struct fp_value result = fp_value_from(a, b, holds(flags, condition, a.bits, b.bits), 0);

	if (flags->from == FP_FLAGS_OTHER || !result.known) {
		result.unset = mask && ((a.unset & mask) == mask || (b.unset & mask) == mask);
		result.known = result.unset;
		return result;
	}
	for (unsigned i = 0; (a.unset | b.unset) & mask && i < VARIANTS * VARIANTS; i++)
		result.unset |=
			holds(flags, condition, variant(a, b.bits, flags->size, i % VARIANTS),
			      variant(b, a.bits, flags->size, i / VARIANTS)) != result.bits;
	return result;
}

bool fp_model_has_unset(const struct fp_model *model)
{
	uint64_t unset = model->flags.left.unset | model->flags.right.unset;

	for (size_t i = 0; i < FP_GPR_COUNT; i++)
		unset |= model->general[i].unset;
	for (size_t i = 0; i < FP_VECTOR_COUNT; i++)
		unset |= model->vectors[i].halves[0].unset | model->vectors[i].halves[1].unset;
	for (size_t i = 0; i < FP_MODEL_X87_DEPTH; i++)
		unset |= model->x87[i].unset;
	/* The first is where the bytes came from. */
	for (size_t i = 1; i < model->store_count; i++)
		unset |= model->stores[i].value.halves[0].unset |
			 model->stores[i].value.halves[1].unset;
	return unset;
}
