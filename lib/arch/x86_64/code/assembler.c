#include "lib/arch/x86_64/code/assembler.h"

enum { REX = 0x40, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1, HIGH = 8, LOW = 7 };
enum { MODE_DISP8 = 0x40, MODE_DISP32 = 0x80, MODE_REGISTER = 0xc0, HAS_SIB = 4, NO_BASE = 5 };
enum { SLOT_BITS = 4, SLOT_MASK = 15 };

static void put_opcode(struct fp_assembler *a, unsigned opcode, size_t width, unsigned rex)
{
	if (width == 2)
		*a->at++ = 0x66;
	if (width == 8)
		rex |= REX | REX_W;
	if (rex)
		*a->at++ = (uint8_t)(REX | rex);
	if (opcode > UINT8_MAX)
		*a->at++ = (uint8_t)(opcode >> 8);
	/* The form for bytes is the even opcode below the others'. */
	*a->at++ = (uint8_t)(width == 1 ? opcode - 1 : opcode);
}

static bool is_high(unsigned gpr)
{
	return gpr >= HIGH && gpr < FP_GPR_COUNT;
}

void fp_assemble_memory(struct fp_assembler *a, unsigned opcode, size_t width, unsigned field,
			struct fp_operand operand)
{
	bool based = operand.base != FP_GPR_NONE;
	bool indexed = operand.index != FP_GPR_NONE;
	unsigned base = based ? operand.base & LOW : NO_BASE;
	unsigned mode = 0;

	put_opcode(a, opcode, width,
		   (is_high(field) ? REX_R : 0) | (is_high(operand.index) ? REX_X : 0) |
			   (is_high(operand.base) ? REX_B : 0));
	if (based && (operand.displacement || base == NO_BASE))
		mode = operand.displacement == (int8_t)operand.displacement ? MODE_DISP8
									    : MODE_DISP32;
	if (indexed || !based || base == HAS_SIB) {
		unsigned index = indexed ? operand.index & LOW : HAS_SIB;

		*a->at++ = (uint8_t)(mode | (field & LOW) << 3 | HAS_SIB);
		*a->at++ = (uint8_t)((unsigned)operand.scale_shift << 6 | index << 3 | base);
	} else {
		*a->at++ = (uint8_t)(mode | (field & LOW) << 3 | base);
	}
	if (mode == MODE_DISP8)
		*a->at++ = (uint8_t)operand.displacement;
	else if (mode == MODE_DISP32 || !based)
		fp_assemble_32(a, (uint32_t)operand.displacement);
}

void fp_assemble_register(struct fp_assembler *a, unsigned opcode, size_t width, unsigned field,
			  enum fp_gpr gpr)
{
	/* Without a prefix, these numbers would name ah to bh. */
	unsigned rex = width == 1 && gpr >= FP_RSP ? REX : 0;

	put_opcode(a, opcode, width,
		   rex | (is_high(field) ? REX_R : 0) | (is_high(gpr) ? REX_B : 0));
	*a->at++ = (uint8_t)(MODE_REGISTER | (field & LOW) << 3 | (gpr & LOW));
}

void fp_assemble_relative(struct fp_assembler *a, unsigned opcode, size_t width, unsigned field,
			  const void *target)
{
	put_opcode(a, opcode, width, is_high(field) ? REX_R : 0);
	*a->at++ = (uint8_t)((field & LOW) << 3 | NO_BASE);
	fp_assemble_link(a, (uintptr_t)target);
}

fp_link *fp_assemble_jump(struct fp_assembler *a, uintptr_t target)
{
	*a->at++ = 0xe9;
	return fp_assemble_link(a, target);
}

fp_link *fp_assemble_branch(struct fp_assembler *a, enum fp_condition condition, uintptr_t target)
{
	FP_ASSEMBLE(a, 0x0f, (uint8_t)(0x80 | condition));
	return fp_assemble_link(a, target);
}

static void pad(struct fp_assembler *a, size_t size)
{
	static const uint8_t no_ops[][8] = {
		{ 0x90 },
		{ 0x66, 0x90 },
		{ 0x0f, 0x1f, 0x00 },
		{ 0x0f, 0x1f, 0x40, 0x00 },
		{ 0x0f, 0x1f, 0x44, 0x00, 0x00 },
		{ 0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00 },
		{ 0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00 },
		{ 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00 },
	};

	for (size_t part; size; size -= part) {
		part = FP_MIN(size, sizeof(no_ops[0]));
		memcpy(a->at, no_ops[part - 1], sizeof(no_ops[0]));
		a->at += part;
	}
}

void fp_assemble_align(struct fp_assembler *a, size_t align, size_t most)
{
	size_t size = -(uintptr_t)a->at % align;

	if (size <= most)
		pad(a, size);
}

uint8_t *fp_assemble_hook(struct fp_assembler *a)
{
	/* It is changed by one aligned store. */
	fp_assemble_align(a, sizeof(uint64_t), FP_JUMP_SIZE - 1);

	uint8_t *hook = a->at;
	pad(a, FP_JUMP_SIZE);
	return hook;
}

static void move_stack_pointer(struct fp_assembler *a, int32_t distance)
{
	fp_assemble_memory(a, FP_X86_LEA, 8, FP_RSP, fp_operand_at(FP_RSP, distance));
}

void fp_assemble_step_over_red_zone(struct fp_assembler *a)
{
	struct fp_origin origin = a->now;

	move_stack_pointer(a, -FP_RED_ZONE);
	origin.stepped = true;
	fp_assemble_origin(a, origin);
}

/* FP_RSP for an empty slot. */
static enum fp_gpr spilled_in(struct fp_origin origin, unsigned slot)
{
	return (origin.spilled >> SLOT_BITS * slot & SLOT_MASK) ^ FP_RSP;
}

void fp_assemble_spill(struct fp_assembler *a, unsigned slot, enum fp_gpr gpr)
{
	struct fp_origin origin = a->now;

	fp_assemble_memory(a, FP_X86_STORE, 8, gpr, fp_spill_slot(slot));
	origin.spilled |= (gpr ^ FP_RSP) << SLOT_BITS * slot;
	fp_assemble_origin(a, origin);
}

/* The slot goes on holding the value, so the origin may go on saying so until the next one. */
void fp_assemble_reload(struct fp_assembler *a, unsigned slot)
{
	enum fp_gpr gpr = spilled_in(a->now, slot);

	if (gpr != FP_RSP)
		fp_assemble_memory(a, FP_X86_LOAD, 8, gpr, fp_spill_slot(slot));
}

/* pushf and popf would take several times as long. */
void fp_assemble_save_flags(struct fp_assembler *a, fp_registers live)
{
	struct fp_origin origin = a->now;

	FP_ASSEMBLE(a, 0x9f); /* lahf */
	if (live & FP_OVERFLOW_FLAG)
		FP_ASSEMBLE(a, 0x0f, 0x90, 0xc0); /* seto al */
	fp_assemble_memory(a, FP_X86_STORE, 4, FP_RAX, fp_spill_slot(FP_SPILL_EXTRA));
	origin.flags = true;
	origin.overflow_flag = (live & FP_OVERFLOW_FLAG) != 0;
	fp_assemble_origin(a, origin);
}

void fp_assemble_give_back(struct fp_assembler *a)
{
	if (a->now.flags) {
		fp_assemble_memory(a, FP_X86_LOAD, 4, FP_RAX, fp_spill_slot(FP_SPILL_EXTRA));
		if (a->now.overflow_flag)
			FP_ASSEMBLE(a, 0x04, 0x7f); /* add al, 127: overflows if al is 1 */
		FP_ASSEMBLE(a, 0x9e);		    /* sahf */
	}
	for (unsigned slot = 0; a->now.spilled >> SLOT_BITS * slot; slot++)
		fp_assemble_reload(a, slot);
	if (a->now.stepped)
		move_stack_pointer(a, FP_RED_ZONE);
	fp_assemble_begin(a, a->now.offset, a->now.checking);
}

void fp_assemble_scrub(struct fp_assembler *a, struct fp_origin borrowed)
{
	for (unsigned slot = 0; borrowed.spilled >> SLOT_BITS * slot; slot++) {
		struct fp_operand upper_half = fp_spill_slot(slot);

		if (spilled_in(borrowed, slot) == spilled_in(a->now, slot))
			continue;
		upper_half.displacement +=
			4 - (borrowed.stepped > a->now.stepped ? FP_RED_ZONE : 0);
		fp_assemble_memory(a, FP_X86_STORE_CONSTANT, 4, 0, upper_half);
		fp_assemble_32(a, 0);
	}
}

/* The data's distance is the displacement of a no-op after the call. */
enum { NO_OP_HEAD = 3 };

void fp_assemble_callout(struct fp_assembler *a, const void *data)
{
	fp_assemble_step_over_red_zone(a);
	fp_assemble_relative(a, FP_X86_INDIRECT, 4, FP_X86_CALL, a->callout);
	fp_assemble_begin(a, a->now.offset, a->now.checking);
	FP_ASSEMBLE(a, 0x0f, 0x1f, 0x80);
	fp_assemble_link(a, (uintptr_t)data);
}

void *fp_callout_data(uintptr_t resume)
{
	typedef int32_t loose __attribute__((aligned(1), may_alias));
	const loose *distance = (const loose *)(resume + NO_OP_HEAD);

	/* Zeros follow the call in a stub. */
	return *(const uint8_t *)resume ? (char *)(distance + 1) + *distance : NULL;
}

void fp_origin_undo(struct fp_origin origin, ucontext_t *context)
{
	enum { LAHF_FLAGS = 0xd5, OVERFLOW_SHIFT = 11 };
	uintptr_t *sp = fp_context_gpr(context, FP_RSP);
	const uintptr_t *slots = (const uintptr_t *)(*sp - FP_RED_ZONE);
	greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];

	for (unsigned slot = 0; slot < FP_SPILL_SLOTS; slot++)
		if (spilled_in(origin, slot) != FP_RSP)
			*fp_context_gpr(context, spilled_in(origin, slot)) = slots[slot];
	if (origin.flags)
		*flags = (*flags & ~LAHF_FLAGS) | (greg_t)(slots[FP_SPILL_EXTRA] >> 8 & LAHF_FLAGS);
	if (origin.overflow_flag)
		*flags = (*flags & ~(1 << OVERFLOW_SHIFT)) | (greg_t)(slots[FP_SPILL_EXTRA] & 1)
								     << OVERFLOW_SHIFT;
	if (origin.stepped)
		*sp += FP_RED_ZONE;
}
