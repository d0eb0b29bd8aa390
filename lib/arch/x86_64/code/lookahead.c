#include "lib/arch/x86_64/code/lookahead.h"

#include "lib/arch/x86_64/code/moot.h"
#include "lib/arch/x86_64/peek.h"

enum { STEPS_TO_LOAD = 512, STEPS_AFTER_LOAD = 160, LONGEST_WAIT = 8, STEPS_TO_BRANCH = 6 };

struct run {
	struct fp_model model;
	uintptr_t pc; /* of the present instruction */
	uintptr_t calls[FP_LOOKAHEAD_CALLS];
	size_t depth, returns;
	uint8_t fill;
	fp_code_reader *read_code;
	struct fp_decision *decision;
	struct fp_decision choice; /* the last conditional move on unset flags */
};

static void describe(const struct run *run, enum fp_use use, struct fp_value value,
		     struct fp_decision *decision)
{
	decision->use = use;
	decision->source = value.source;
	decision->size = FP_MAX(value.source_size, 1);
	decision->frames_left = run->returns + 1;
	decision->pc_count = run->depth + 1;
	decision->pcs[0] = run->pc;
	for (size_t i = 0; i < run->depth; i++)
		decision->pcs[i + 1] = run->calls[run->depth - 1 - i] - 1;
}

/* These return whether to go on. */

static bool use(struct run *run, enum fp_use how, struct fp_value value)
{
	if (value.unset)
		describe(run, how, value, run->decision);
	return !value.unset;
}

static bool use_addresses(struct run *run, const struct fp_decoded *decoded)
{
	if (fp_zydis_ignores_memory(&decoded->instruction))
		return true;
	for (size_t i = 0; i < decoded->instruction.operand_count; i++)
		if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    !use(run, FP_USE_ADDRESS, fp_model_address(&run->model, &decoded->operands[i])))
			return false;
	return true;
}

static bool branch(struct run *run, const struct fp_decoded *decoded)
{
	if (!fp_zydis_tests_flags(&decoded->instruction))
		return false;

	struct fp_value taken = fp_model_condition(&run->model, decoded->instruction.opcode % 16);
	uintptr_t join = taken.unset ? fp_moot_join(&run->model, decoded, run->read_code) : 0;
	if (!join && !use(run, FP_USE_BRANCH, taken))
		return false;
	run->decision->may_vary = true;
	if (join) {
		run->model.pc = join;
		return true;
	}
	run->model.pc += taken.bits ? decoded->operands[0].imm.value.u : 0;
	return taken.known;
}

static bool jump(struct run *run, const struct fp_decoded *decoded, bool calls)
{
	struct fp_model *model = &run->model;
	struct fp_value target = fp_model_read(model, &decoded->operands[0]).halves[0];

	if (decoded->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		target.bits += model->pc;
	else
		run->decision->may_vary = true;
	if (!use(run, FP_USE_ADDRESS, target) || (calls && run->depth == FP_LOOKAHEAD_CALLS))
		return false;
	if (calls) {
		run->calls[run->depth++] = model->pc;
		model->general[FP_RSP].bits -= sizeof(uintptr_t);
		fp_model_store(model, model->general[FP_RSP], sizeof(uintptr_t),
			       (struct fp_wide_value){ { fp_value_of(model->pc) } });
	}
	model->pc = target.bits;
	return target.known;
}

static bool leave(struct run *run)
{
	struct fp_model *model = &run->model;
	struct fp_value target =
		fp_model_load(model, model->general[FP_RSP], sizeof(uintptr_t)).halves[0];

	model->general[FP_RSP].bits += sizeof(uintptr_t);
	model->pc = target.bits;
	run->decision->may_vary |= !run->depth;
	if (run->depth)
		run->depth--;
	else
		run->returns++;
	return target.known && !target.unset;
}

static void note_copy(struct run *run, const struct fp_model_store *store)
{
	enum { STACK_REACH = 1 << 20 };
	struct fp_decision *decision = run->decision;
	struct fp_unset_copy copy = { run->pc, store->address, 0 };

	for (size_t at = 0; at < FP_MIN(store->size, FP_LOOKAHEAD_BYTES); at++) {
		const struct fp_value *half = &store->value.halves[at / sizeof(uint64_t)];
		size_t shift = 8 * (at % sizeof(uint64_t));

		if ((uint8_t)(half->unset >> shift) == UINT8_MAX &&
		    (uint8_t)(half->bits >> shift) == run->fill)
			copy.unset |= 1U << at;
	}
	if (copy.unset && decision->copy_count < FP_LOOKAHEAD_COPIES &&
	    store->address + FP_RED_ZONE - run->model.general[FP_RSP].bits > STACK_REACH)
		decision->copies[decision->copy_count++] = copy;
}

static bool step(struct run *run, const struct fp_decoded *decoded)
{
	const ZydisDecodedInstruction *z = &decoded->instruction;

	run->model.pc += z->length;
	if (!use_addresses(run, decoded))
		return false;
	switch (z->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return branch(run, decoded);
	case ZYDIS_CATEGORY_UNCOND_BR:
	case ZYDIS_CATEGORY_CALL:
		return jump(run, decoded, z->meta.category == ZYDIS_CATEGORY_CALL);
	case ZYDIS_CATEGORY_RET:
		return !z->operand_count_visible && leave(run);
	case ZYDIS_CATEGORY_CMOV: {
		struct fp_value condition = fp_model_condition(&run->model, z->opcode % 16);

		if (condition.unset)
			describe(run, FP_USE_BRANCH, condition, &run->choice);
		break;
	}
	default:
		break;
	}

	size_t stores = run->model.store_count;
	fp_model_execute(&run->model, decoded);
	if (run->model.store_count > stores)
		note_copy(run, &run->model.stores[stores]);
	return !run->model.lost && z->mnemonic != ZYDIS_MNEMONIC_UD2;
}

/* libc follows the pointers that it is given, so one that unset bytes have chosen is a decision. */
static void judge_arguments(struct run *run)
{
	static const uint8_t arguments[] = { FP_RDI, FP_RSI };

	for (size_t i = 0; i < FP_COUNT(arguments); i++) {
		struct fp_value value = run->model.general[arguments[i]];
		uintptr_t word;

		if (value.chosen && value.unset &&
		    fp_peek(fp_align_down(value.bits, sizeof(word)), &word))
			*run->decision = run->choice;
	}
}

/* A register may hold something stale, so only the callee knows whether this is an argument. */
static void note_number(const struct run *run)
{
	static const uint8_t arguments[] = { FP_RSI, FP_RDX, FP_RCX, FP_R8, FP_R9 };
	const struct fp_value *number = NULL;

	for (size_t i = 0; i < FP_COUNT(arguments) && !number; i++) {
		const struct fp_value *value = &run->model.general[arguments[i]];

		/* A small sum has changed the lowest byte, which has then been stored. */
		if (value->known &&
		    ((uint8_t)value->unset == UINT8_MAX || (uint32_t)~value->unset <= UINT8_MAX))
			number = value;
	}
	/* A set argument may equal a narrow one by chance. */
	for (size_t i = 0;
	     number && (uint32_t)~number->unset > UINT8_MAX && i < FP_COUNT(arguments); i++) {
		const struct fp_value *value = &run->model.general[arguments[i]];

		if (!value->unset && (uint32_t)value->bits == (uint32_t)number->bits)
			return;
	}
	if (!number || !run->depth || run->decision->use)
		return;
	run->decision->returns_to = run->calls[run->depth - 1];
	run->decision->number = (uint32_t)number->bits;
	run->decision->source = number->source;
	run->decision->size = FP_MAX(number->source_size, 1);
}

static void load_registers(struct fp_model *model, const ucontext_t *context)
{
	model->pc = *fp_context_gpr(context, FP_GPR_PC);
	for (unsigned gpr = 0; gpr < FP_GPR_COUNT; gpr++)
		model->general[gpr] = fp_value_of(*fp_context_gpr(context, gpr));
}

static void begin(struct run *run, const struct fp_lookahead *start)
{
	struct fp_model *model = &run->model;
	size_t size = fp_log2(start->unset) + 1;
	struct fp_wide_value bytes = fp_model_load(model, fp_value_of(start->address), size);

	load_registers(model, start->context);
	for (size_t at = 0; at < size; at++) {
		struct fp_value *half = &bytes.halves[at / sizeof(uint64_t)];

		if (!(start->unset >> at & 1))
			continue;
		half->source = half->unset ? half->source : start->address + at;
		half->source_size = (uint8_t)(start->address + at + 1 - half->source);
		half->unset |= (uint64_t)UINT8_MAX << 8 * (at % sizeof(uint64_t));
	}
	fp_model_store(model, fp_value_of(start->address), size, bytes);
}

void fp_lookahead_run(const struct fp_lookahead *start, struct fp_decision *decision)
{
	struct run run = { .decision = decision,
			   .fill = start->fill,
			   .read_code = start->read_code };
	size_t left = STEPS_TO_LOAD;
	bool loaded = false;

	*decision = (struct fp_decision){ 0 };
	begin(&run, start);
	while (left--) {
		uint8_t bytes[FP_LONGEST_INSTRUCTION + 1];
		struct fp_decoded decoded;

		run.pc = run.model.pc;
		if (!start->read_code(run.pc, bytes)) {
			judge_arguments(&run);
			note_number(&run);
			return;
		}
		if (!loaded && run.pc == start->load) {
			loaded = true;
			left = STEPS_AFTER_LOAD;
		}
		if (!fp_zydis_decode(bytes, FP_LONGEST_INSTRUCTION, &decoded) ||
		    !step(&run, &decoded))
			return;
		/* It may load the same bytes again without another check. */
		if (loaded && left < STEPS_AFTER_LOAD - LONGEST_WAIT &&
		    !fp_model_has_unset(&run.model))
			return;
	}
}

bool fp_lookahead_is_moot(const ucontext_t *context, fp_code_reader *read_code)
{
	struct fp_model model = { 0 };
	struct fp_decoded decoded;

	load_registers(&model, context);
	for (size_t i = 0; i < STEPS_TO_BRANCH && fp_model_fetch(model.pc, read_code, &decoded);
	     i++) {
		model.pc += decoded.instruction.length;
		if (fp_zydis_tests_flags(&decoded.instruction))
			return fp_moot_join(&model, &decoded, read_code);
		fp_model_execute(&model, &decoded);
	}
	return false;
}
