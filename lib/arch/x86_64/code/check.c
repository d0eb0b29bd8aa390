#include "lib/arch/x86_64/code/check.h"

#include "lib/arch/x86_64/code/patch.h"
#include "lib/arch/x86_64/shadow_layout.h"

#include <sys/platform/x86.h>

enum { SLOT_SCRATCH, SLOT_RAX, SLOT_SHIFT, SLOT_MASK };
/* A displacement up to this is added to the shadow's, which saves computing the address. */
enum { NEAR = 1 << 20 };
enum { GRANULES = FP_CHECK_SPAN / FP_GRANULE + 1, WORD = 8 };
/* Shifted by up to three bytes' bits, this many granules still fit a word. */
enum { SHIFTED_GRANULES = WORD - 1 };

/* Shadow bits, for an address that is aligned to a granule. */
struct masks {
	uint8_t faulty[GRANULES + WORD]; /* any of these calls for a callout */
	uint8_t stored[GRANULES + WORD]; /* these are to be cleared */
	size_t count;
};

static void find_masks(const struct fp_check *check, struct masks *masks)
{
	*masks = (struct masks){ 0 };
	for (const struct fp_check_access *access = check->accesses;
	     access != check->accesses + check->count; access++) {
		size_t end = (size_t)access->offset + access->size;

		bool stores = access->role == FP_ROLE_STORE;
		unsigned faulty = stores || access->ignores_unset ? FP_SHADE_FORBIDDEN : UINT8_MAX;
		unsigned stored = stores || access->also_sets ? FP_SHADE_UNSET : 0;

		for (size_t granule = access->offset / FP_GRANULE; granule * FP_GRANULE < end;
		     granule++) {
			uint8_t bits = fp_shadow_bits((struct fp_range){ access->offset, end },
						      granule * FP_GRANULE);

			masks->faulty[granule] |= bits & faulty & ~masks->stored[granule];
			masks->stored[granule] |= bits & stored;
		}
		masks->count = FP_MAX(masks->count, (end + FP_GRANULE - 1) / FP_GRANULE);
	}
}

static uint64_t mask_at(const uint8_t *granules, size_t count)
{
	uint64_t mask;

	memcpy(&mask, granules, sizeof(mask));
	return count < WORD ? mask & ((UINT64_C(1) << 8 * count) - 1) : mask;
}

/* The narrowest operand that holds the mask. */
static size_t width_of(uint64_t mask)
{
	return mask <= UINT8_MAX ? 1 : (size_t)2 << fp_log2(fp_log2(mask) / 8);
}

static bool is_full(uint64_t mask, size_t width)
{
	return mask == UINT64_MAX >> (64 - 8 * width);
}

/* Jumps to target if the shadow has any of the bits. */
static void test_granules(struct fp_assembler *a, struct fp_operand shadow, const uint8_t *bits,
			  size_t count, uintptr_t target)
{
	for (size_t at = 0, width; at < count; at += width) {
		struct fp_operand part = fp_operand_at(shadow.base, shadow.displacement + (int)at);
		uint64_t mask = mask_at(bits + at, WORD);

		width = 1;
		if (!bits[at])
			continue;
		if (!is_full(mask, WORD))
			mask &= UINT32_MAX;
		width = width_of(mask);
		if (is_full(mask, width)) {
			/* The form for bytes has an opcode of its own. */
			fp_assemble_memory(a,
					   width == 1 ? FP_X86_ARITHMETIC : FP_X86_ARITHMETIC_SHORT,
					   width, FP_X86_CMP, part);
			*a->at++ = 0;
		} else {
			/* An immediate of 16 bits stalls Intel's decoders. */
			width = width == 1 ? 1 : 4;
			fp_assemble_memory(a, FP_X86_UNARY, width, FP_X86_TEST_CONSTANT, part);
			fp_assemble_bytes(a, &mask, width);
		}
		fp_assemble_branch(a, FP_IF_NOT_ZERO, target);
	}
}

static bool has_bmi2(void)
{
	static int known;

	if (!known)
		known = CPU_FEATURE_ACTIVE(BMI2) ? 1 : -1;
	return known > 0;
}

/* rorx, which leaves its source alone. It shifts an address that is a granule's start. */
static void rotate_right(struct fp_assembler *a, enum fp_gpr to, enum fp_gpr from)
{
	FP_ASSEMBLE(a, 0xc4, (uint8_t)(0xe3 ^ (to & 8) << 4 ^ (from & 8) << 2), 0xfb, 0xf0,
		    (uint8_t)(0xc0 | (to & 7) << 3 | (from & 7)), FP_GRANULE_SHIFT);
}

/* A correct program must not fault in a check, so a speculative one drops what no address has. */
static void shift_right(struct fp_assembler *a, const struct fp_check *check, enum fp_gpr gpr)
{
	uint8_t dropped = check->speculative ? 64 - FP_ADDRESS_BITS : 0;

	if (dropped) {
		fp_assemble_register(a, FP_X86_SHIFT, 8, FP_X86_SHL, gpr);
		*a->at++ = dropped;
	}
	fp_assemble_register(a, FP_X86_SHIFT, 8, FP_X86_SHR, gpr);
	*a->at++ = FP_GRANULE_SHIFT + dropped;
}

/* Leaves the scratch register such that the result is the shadow of the check's address. With
 * misaligned, an address that is not a granule's start goes there; the link is stored. */
static struct fp_operand find_shadow(struct fp_assembler *a, const struct fp_check *check,
				     fp_link **misaligned)
{
	struct fp_operand address = fp_assemble_operand(a, check->address);
	int32_t shadow = (int32_t)FP_SHADOW_START;
	enum fp_gpr holder = check->scratch;

	if (!check->speculative && address.index == FP_GPR_NONE &&
	    address.displacement % (int)FP_GRANULE == 0 && address.displacement > -NEAR &&
	    address.displacement < NEAR) {
		if (check->alignment == FP_ALIGNMENT_EXPECTED && has_bmi2())
			holder = address.base;
		else
			fp_assemble_register(a, FP_X86_LOAD, 8, check->scratch, address.base);
		shadow += address.displacement / (int)FP_GRANULE;
	} else {
		fp_assemble_memory(a, FP_X86_LEA, 8, check->scratch, address);
	}
	if (check->alignment == FP_ALIGNMENT_EXPECTED) {
		fp_assemble_register(a, FP_X86_UNARY, 1, FP_X86_TEST_CONSTANT, holder);
		*a->at++ = FP_GRANULE - 1;
		*misaligned = fp_assemble_branch(a, FP_IF_NOT_ZERO, 0);
	}
	if (holder == check->scratch)
		shift_right(a, check, holder);
	else
		rotate_right(a, check->scratch, holder);
	return fp_operand_at(check->scratch, shadow);
}

static void borrow(struct fp_assembler *a, struct fp_check *check, struct fp_leeway leeway)
{
	fp_registers used = fp_operand_registers(&check->address) | FP_REGISTER(FP_RSP);
	fp_registers dead = FP_GENERAL_REGISTERS & ~leeway.live & ~used;
	fp_registers rax = FP_REGISTER(FP_RAX);
	bool keeps_flags = leeway.live & FP_FLAGS;

	/* Saving the flags takes rax in any case. */
	if (keeps_flags && !(used & rax))
		check->scratch = FP_RAX;
	else
		check->scratch = (uint8_t)__builtin_ctz(dead ? dead : ~used);
	if ((keeps_flags || !dead) && leeway.red_zone_in_use)
		fp_assemble_step_over_red_zone(a);
	if (!(dead & FP_REGISTER(check->scratch)))
		fp_assemble_spill(a, SLOT_SCRATCH, check->scratch);
	if (keeps_flags) {
		if (used & rax)
			fp_assemble_spill(a, SLOT_RAX, FP_RAX);
		fp_assemble_save_flags(a, leeway.live);
		fp_assemble_reload(a, SLOT_RAX);
	}
	check->borrowed = a->now;
	check->red_zone_in_use = leeway.red_zone_in_use;
}

/* Adds the bits of each place within a granule at which the address might lie. */
static size_t widen(uint8_t *bits, size_t count)
{
	for (size_t i = count; i-- > 0;) {
		unsigned moved = bits[i] | (unsigned)bits[i] << 2;

		moved |= moved << 4;
		bits[i] = (uint8_t)moved;
		bits[i + 1] |= (uint8_t)(moved >> 8);
	}
	return count + 1;
}

void fp_check_assemble(struct fp_check *check, struct fp_leeway leeway, const void *data,
		       struct fp_assembler *hot, struct fp_assembler *cold)
{
	struct masks masks;
	fp_link *misaligned = NULL;

	find_masks(check, &masks);
	for (size_t i = 0; i < masks.count; i++)
		masks.faulty[i] |= masks.stored[i];
	if (check->alignment == FP_ALIGNMENT_UNKNOWN)
		masks.count = widen(masks.faulty, masks.count);

	borrow(hot, check, leeway);
	fp_assemble_origin(cold, hot->now);
	check->hook = fp_assemble_hook(cold);
	check->filter = hot->at;

	struct fp_operand shadow = find_shadow(hot, check, &misaligned);
	if (misaligned)
		fp_link_set(misaligned, (uintptr_t)check->hook);
	test_granules(hot, shadow, masks.faulty, masks.count, (uintptr_t)check->hook);
	check->passed = hot->at;
	fp_assemble_give_back(hot);

	fp_assemble_give_back(cold);
	if (check->speculative)
		check->giving_up = fp_assemble_hook(cold);
	fp_assemble_callout(cold, data);
	fp_assemble_jump(cold, (uintptr_t)hot->at);
	fp_assemble_scrub(hot, check->borrowed);
}

/* Whole granules are overwritten, so that two threads cannot undo each other's work. */
static void clear_granules(struct fp_assembler *a, struct fp_operand shadow,
			   const struct masks *masks)
{
	for (size_t at = 0, width; at < masks->count; at += width) {
		struct fp_operand part = fp_operand_at(shadow.base, shadow.displacement + (int)at);
		uint32_t zero = 0;

		for (width = WORD; width > 1; width /= 2) {
			uint64_t stored = mask_at(masks->stored + at, width);

			if (is_full(stored | stored >> 1, width))
				break;
		}
		if (width > 1 || masks->stored[at] == FP_SHADE_UNSET) {
			fp_assemble_memory(a, FP_X86_STORE_CONSTANT, width, 0, part);
			fp_assemble_bytes(a, &zero, FP_MIN(width, sizeof(zero)));
		} else if (masks->stored[at]) {
			fp_assemble_memory(a, FP_X86_ARITHMETIC, 1, FP_X86_AND, part);
			*a->at++ = (uint8_t)~masks->stored[at];
		}
	}
}

/* Sets the zero flag if the shadow has none of the bits, which stay in mask_register. Returns the
 * width of the test. */
static size_t test_shifted(struct fp_assembler *a, struct fp_operand shadow, uint64_t bits,
			   enum fp_gpr mask_register)
{
	size_t width = width_of(bits << 2 * (FP_GRANULE - 1));

	FP_ASSEMBLE(a, 0x48, (uint8_t)(0xb8 + mask_register)); /* mov, with 64 bits */
	fp_assemble_bytes(a, &bits, sizeof(bits));
	fp_assemble_register(a, FP_X86_SHIFT_BY_CL, 8, FP_X86_SHL, mask_register);
	fp_assemble_memory(a, FP_X86_TEST, width, mask_register, shadow);
	return width;
}

/* Gives back what the filter itself had not borrowed. */
static void leave_any_alignment(struct fp_assembler *a, const struct fp_check *check,
				const void *target)
{
	struct fp_origin inside = a->now;

	if (a->now.stepped == check->borrowed.stepped) {
		fp_assemble_reload(a, SLOT_SHIFT);
		fp_assemble_reload(a, SLOT_MASK);
		fp_assemble_origin(a, check->borrowed);
	} else {
		fp_assemble_give_back(a);
	}
	fp_assemble_scrub(a, inside);
	fp_assemble_jump(a, (uintptr_t)target);
	fp_assemble_origin(a, inside);
}

/* Shifts the masks to where the address lies within its granule. */
static void refine_any_alignment(struct fp_assembler *a, const struct fp_check *check,
				 const struct masks *masks)
{
	enum fp_gpr pointer = check->scratch == FP_RCX ? FP_RSI : check->scratch;
	enum fp_gpr mask_register = pointer == FP_RDX ? FP_RBX : FP_RDX;
	fp_link *faults[GRANULES / SHIFTED_GRANULES + 1];
	size_t fault_count = 0;

	if (check->red_zone_in_use && !a->now.stepped)
		fp_assemble_step_over_red_zone(a);
	fp_assemble_spill(a, SLOT_SHIFT, pointer == check->scratch ? FP_RCX : pointer);
	fp_assemble_spill(a, SLOT_MASK, mask_register);
	fp_assemble_memory(a, FP_X86_LEA, 8, pointer, fp_assemble_operand(a, check->address));
	fp_assemble_memory(a, FP_X86_LEA, 4, FP_RCX, (struct fp_operand){ 0, pointer, pointer, 0 });
	FP_ASSEMBLE(a, 0x83, 0xe1, 2 * (FP_GRANULE - 1)); /* and ecx */
	shift_right(a, check, pointer);
	for (size_t at = 0; at < masks->count; at += SHIFTED_GRANULES) {
		uint64_t bits = mask_at(masks->faulty + at, SHIFTED_GRANULES);

		if (bits) {
			test_shifted(a, fp_operand_at(pointer, (int32_t)(FP_SHADOW_START + at)),
				     bits, mask_register);
			faults[fault_count++] = fp_assemble_branch(a, FP_IF_NOT_ZERO, 0);
		}
	}
	for (size_t at = 0; at < masks->count; at += SHIFTED_GRANULES) {
		struct fp_operand shadow = fp_operand_at(pointer, (int32_t)(FP_SHADOW_START + at));
		uint64_t bits = mask_at(masks->stored + at, SHIFTED_GRANULES);

		if (bits) {
			size_t width = test_shifted(a, shadow, bits, mask_register);
			fp_link *clear = fp_assemble_branch(a, FP_IF_ZERO, 0);

			fp_assemble_register(a, FP_X86_UNARY, 8, FP_X86_NOT, mask_register);
			fp_assemble_memory(a, FP_X86_AND_TO, width, mask_register, shadow);
			fp_link_set(clear, (uintptr_t)a->at);
		}
	}
	leave_any_alignment(a, check, check->passed);
	while (fault_count)
		fp_link_set(faults[--fault_count], (uintptr_t)a->at);
	leave_any_alignment(a, check, check->hook + FP_JUMP_SIZE);
}

uintptr_t fp_check_assemble_refinement(const struct fp_check *check, struct fp_assembler *cold)
{
	struct masks masks;
	fp_link *misaligned = NULL;

	find_masks(check, &masks);
	fp_assemble_origin(cold, check->borrowed);
	fp_assemble_align(cold, 16, 15);

	uintptr_t start = (uintptr_t)cold->at;
	if (check->alignment != FP_ALIGNMENT_UNKNOWN) {
		struct fp_operand shadow = find_shadow(cold, check, &misaligned);

		test_granules(cold, shadow, masks.faulty, masks.count,
			      (uintptr_t)check->hook + FP_JUMP_SIZE);
		clear_granules(cold, shadow, &masks);
		fp_assemble_jump(cold, (uintptr_t)check->passed);
	}
	if (misaligned)
		fp_link_set(misaligned, (uintptr_t)cold->at);
	if (check->alignment != FP_ALIGNMENT_CERTAIN)
		refine_any_alignment(cold, check, &masks);
	return start;
}

void fp_check_refine(const struct fp_check *check, uintptr_t refinement)
{
	fp_patch_hook(check->hook, refinement);
	fp_patch_branches(check->filter, check->passed, refinement);
}

void fp_check_assemble_value(enum fp_gpr gpr, struct fp_operand memory, uint32_t value,
			     const void *data, struct fp_assembler *hot, struct fp_assembler *cold)
{
	if (gpr == FP_GPR_NONE)
		fp_assemble_memory(hot, FP_X86_ARITHMETIC, 4, FP_X86_CMP, memory);
	else
		fp_assemble_register(hot, FP_X86_ARITHMETIC, 4, FP_X86_CMP, gpr);
	fp_assemble_32(hot, value);
	fp_assemble_branch(hot, FP_IF_ZERO, (uintptr_t)cold->at);
	fp_assemble_begin(cold, hot->now.offset, true);
	fp_assemble_callout(cold, data);
	fp_assemble_jump(cold, (uintptr_t)hot->at);
}
