/* addresses.c - map a thread's state between a copy and the original, for signals. */
#include "lib/arch/x86_64/fault.h"
#include "lib/arch/x86_64/registers.h"
#include "lib/os/defer.h"
#include "lib/translate/context.h"
#include "lib/translate/function.h"

/* From a short jump to its long one, to a stub that has become a jump, to the copy. */
enum { JUMPS_FOLLOWED = 4 };

static uintptr_t *pc_of(const ucontext_t *context)
{
	return fp_context_gpr(context, FP_GPR_PC);
}

static const struct fp_copy *copy_at(const struct fp_code *code, uintptr_t address)
{
	const struct fp_function *function =
		code && fp_range_has(code->text, address) ? fp_function_at(code, address) : NULL;

	return function && fp_function_is_patched(function) ? fp_code_data(code, function->copy)
							    : NULL;
}

static const struct fp_piece *piece_at(const struct fp_code *code, uintptr_t address)
{
	const struct fp_pieces *pieces =
		address < (uintptr_t)code->hot.end ? &code->hot_pieces : &code->cold_pieces;
	size_t low = 0;
	size_t high = __atomic_load_n(&pieces->count, __ATOMIC_ACQUIRE);

	while (low < high) {
		const struct fp_piece *piece = fp_code_data(code, pieces->items[(low + high) / 2]);

		if (address < (uintptr_t)piece->start)
			high = (low + high) / 2;
		else if (address >= (uintptr_t)piece->end)
			low = (low + high) / 2 + 1;
		else
			return piece;
	}
	return NULL;
}

/* The last of those at one place is the one for the code there. */
static struct fp_origin origin_at(const struct fp_piece *piece, uintptr_t address)
{
	size_t at = address - (uintptr_t)piece->start;
	size_t low = 0;

	for (size_t size = piece->origin_count; size > 1; size -= size / 2)
		low += piece->origins[low + size / 2].at <= at ? size / 2 : 0;
	return piece->origins[low];
}

/* A jump changes nothing but the pc, and some of ours belong to no instruction. */
static uintptr_t follow_jumps(const struct fp_code *code, uintptr_t pc)
{
	for (size_t i = 0; i < JUMPS_FOLLOWED; i++) {
		bool ours =
			(pc >= (uintptr_t)code->stubs && pc < code->area.end) || copy_at(code, pc);
		uintptr_t target = ours ? fp_patch_jump_target((const uint8_t *)pc) : 0;

		if (!target)
			break;
		pc = target;
	}
	return pc;
}

/* Returns whether the thread was in a copy, and sets whether it was in a check. */
static bool undo(ucontext_t *context, bool *checking)
{
	const struct fp_code *code = fp_code_at(*pc_of(context));

	*checking = false;
	if (!code)
		return false;

	uintptr_t pc = follow_jumps(code, *pc_of(context));
	size_t in_stubs = pc - (uintptr_t)code->stubs;
	const struct fp_piece *piece = fp_range_has(code->area, pc) ? piece_at(code, pc) : NULL;
	if (piece) {
		struct fp_origin origin = origin_at(piece, pc);

		fp_origin_undo(origin, context);
		pc = piece->function + origin.offset;
		*checking = origin.checking;
	} else if (in_stubs < code->frames.count * FP_STUB_SIZE) {
		*fp_context_gpr(context, FP_STACK_POINTER) +=
			fp_patch_stub_depth(in_stubs % FP_STUB_SIZE);
		pc = fp_frames_start(&code->frames, in_stubs / FP_STUB_SIZE);
	} else if (pc == *pc_of(context)) {
		return false;
	}
	*pc_of(context) = pc;
	return true;
}

bool fp_translate_postpone(siginfo_t *info, ucontext_t *context)
{
	return !fp_callout_leave(context) && fp_callout_thread.frame &&
	       fp_defer_requeue(info, context, &fp_callout_thread.postponed);
}

bool fp_translate_to_original(ucontext_t *context)
{
	bool checking;

	fp_callout_leave(context);
	return undo(context, &checking);
}

static bool resume(ucontext_t *context, bool past_checks)
{
	uintptr_t pc = *pc_of(context);

	/* A program that steps through itself would be taken back to each check's start for ever.
	 */
	if (fp_context_is_stepping(context))
		fp_translate_keep_native((struct fp_range){ pc, pc + 1 }, FP_OBSTACLE_TRACER);

	const struct fp_copy *copy = copy_at(fp_code_at(pc), pc);
	uintptr_t copied = copy ? fp_copy_address(copy, pc - copy->piece.function, past_checks) : 0;

	if (copied)
		*pc_of(context) = copied;
	return copied;
}

void fp_translate_resume(ucontext_t *context)
{
	resume(context, false);
}

void fp_translate_resume_checked(ucontext_t *context)
{
	resume(context, true);
}

void fp_translate_resume_saved(ucontext_t *context)
{
	uintptr_t pc = *pc_of(context);
	const struct fp_copy *copy = copy_at(fp_code_at(pc), pc);
	size_t offset = copy ? pc - copy->piece.function : 0;

	for (size_t i = 0; offset && i < copy->entry_count; i++)
		if (copy->entries[i] == offset)
			return;
	if (offset && memcmp(copy->patched + offset, copy->original + offset,
			     FP_MIN(FP_JUMP_SIZE, copy->size - offset)) != 0) {
		uintptr_t copied = fp_copy_address(copy, offset, false);

		*pc_of(context) = copied ? copied : pc;
	}
}

/* Was it one of our traps, or one that another thread has since taken out? */
static bool recover_from_trap(struct fp_code *code, ucontext_t *context)
{
	uintptr_t pc = *pc_of(context);
	struct fp_function *function = fp_function_at(code, pc);
	static _Thread_local uintptr_t retried;
	static _Thread_local uint64_t patchings_then;

	if (!function || !fp_translator_lock())
		return false;

	bool traps = *(const uint8_t *)pc == FP_TRAP_BYTE;
	bool ours = traps ? fp_function_is_patched(function)
			  : retried != pc || patchings_then != code->patchings;
	retried = !traps && ours ? pc : 0;
	patchings_then = code->patchings;
	if (traps && ours && !resume(context, false))
		fp_function_keep_native(code, function, FP_OBSTACLE_IRREGULAR_FUNCTION);
	fp_translator_unlock();
	return ours;
}

bool fp_translate_recover(const siginfo_t *info, ucontext_t *context)
{
	/* The function itself may need less stack than the library does. */
	if (fp_callout_overflowed(context, (uintptr_t)info->si_addr) &&
	    !fp_translate_is_code(*pc_of(context)) && fp_translate_to_original(context)) {
		fp_translate_keep_native((struct fp_range){ *pc_of(context), *pc_of(context) + 1 },
					 FP_OBSTACLE_NO_ROOM);
		return true;
	}

	struct fp_code *code = fp_code_at(*pc_of(context));
	gregset_t before;
	bool checking;

	if (!code)
		return false;
	if (fp_range_has(code->text, *pc_of(context)))
		return !fp_context_fetch_failed(context) &&
		       (*(const uint8_t *)*pc_of(context) == FP_TRAP_BYTE ||
			fp_fault_hides_address(context)) &&
		       recover_from_trap(code, context);

	/* A wild pointer has no shadow. The instruction itself will fault, as it does natively. */
	memcpy(before, context->uc_mcontext.gregs, sizeof(before));
	if (undo(context, &checking) && checking) {
		resume(context, true);
		return true;
	}
	memcpy(context->uc_mcontext.gregs, before, sizeof(before));
	return false;
}
