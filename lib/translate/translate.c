/* translate.c - the ways into the translator: callouts, and the calls of translate.h. */
#include "lib/embed/embed.h"
#include "lib/translate/context.h"
#include "lib/translate/function.h"

/* A stale pointer in the unset part of a live frame hides a leak. Frames that are live at the end,
 * or while a thread waits, seldom belong to hot functions, so each is cleared only so often. */
enum { FRAME_CLEARINGS = 1024 };
#define FRAME_BYTES_CLEARED (8 * FP_MIB)

/* Writing a refinement costs as much as this many callouts. */
enum { CALLS_BEFORE_REFINING = 24 };

struct callout {
	struct fp_code *code;
	struct fp_checkpoint *point; /* NULL in a stub */
	struct fp_callout_frame *frame;
};

/* A part that runs in place may jump back to any instruction of the one that it was reached from.
 */
static uintptr_t enter_by_jump(struct fp_code *code, const struct fp_checkpoint *point,
			       uintptr_t target)
{
	uintptr_t resume = fp_function_enter(code, target);
	const struct fp_function *other = fp_function_at(code, target);

	if (other && other->state == FP_FUNCTION_NATIVE &&
	    (!other->was_armed || target != fp_function_start(code, other)))
		fp_function_keep_native(code, fp_function_at(code, point->function),
					code->coverage.cause);
	/* Through its start, so that it can be given its own bytes back. */
	return other && other->was_armed && target == fp_function_start(code, other) ? target
										     : resume;
}

static void clear_stack(const struct fp_callout_frame *frame, intptr_t offset, size_t size)
{
	uintptr_t sp = *fp_context_gpr(fp_callout_context(frame), FP_STACK_POINTER);
	volatile uintptr_t *word = (uintptr_t *)(sp + (uintptr_t)offset);

	for (size_t i = size / sizeof(*word); i--;)
		word[i] = 0;
}

static uintptr_t resolve(const struct callout *callout)
{
	struct fp_code *code = callout->code;
	const struct fp_checkpoint *point = callout->point;
	uintptr_t resume = callout->frame->resume;

	if (!point) {
		struct fp_function *function =
			&code->functions[(resume - (uintptr_t)code->stubs) / FP_STUB_SIZE];

		resume = fp_function_enter_stub(code, function);
		if (function->has_own_red_zone)
			clear_stack(callout->frame, -FP_RED_ZONE, FP_RED_ZONE);
		return resume;
	}
	if (point->kind == FP_CHECKPOINT_FRAME) {
		fp_patch_unhook(point->frame.hook);
	} else if (point->kind == FP_CHECKPOINT_EXIT) {
		resume = enter_by_jump(code, point, point->exit.target);
		fp_patch_hook(point->exit.hook, resume);
	} else {
		uintptr_t target =
			fp_move_jump_target(point->jump, fp_callout_context(callout->frame));

		resume = enter_by_jump(code, point, target);
		fp_jump_table_set(&code->table, target, resume);
	}
	return resume;
}

static void resolve_deeply(void *argument)
{
	const struct callout *callout = argument;
	struct fp_code *code = callout->code;
	bool locked = fp_translator_lock();
	struct fp_coverage before = code->coverage;

	/* The translator calls nothing of the program's, and holds its signals back. */
	FP_ASSERT(locked);
	callout->frame->resume = resolve(callout);
	if (locked)
		fp_translator_unlock();
	if (code->coverage.translated != before.translated ||
	    code->coverage.native != before.native)
		fp_code_publish(code);
}

/* Returns whether that was the last time. */
static bool clear_frame(struct fp_checkpoint *point, const struct fp_callout_frame *frame)
{
	size_t size = FP_MIN(point->frame.size, FRAME_BYTES_CLEARED);

	clear_stack(frame, 0, size);
	return ++point->calls >= FP_MIN(FRAME_CLEARINGS, FRAME_BYTES_CLEARED / size);
}

static void refine(void *point)
{
	fp_translate_refine(point);
}

static void stop_calling_out(void *argument)
{
	const struct fp_checkpoint *point = argument;

	if (point->in_careful_copy && fp_translator_lock()) {
		fp_patch_hook(point->check->giving_up, point->in_careful_copy);
		fp_translator_unlock();
	}
}

/* A hoisted check that fails proves nothing, so the loop runs with a check at each access. */
static void give_up_hoisting(struct fp_checkpoint *point, struct fp_callout_frame *frame)
{
	fp_translate_take_care(point, frame);
	if (point->calls == 2 * CALLS_BEFORE_REFINING)
		fp_translate_deeply(stop_calling_out, point);
}

static void reach_check(struct fp_checkpoint *point, struct fp_callout_frame *frame)
{
	if (point->calls <= 2 * CALLS_BEFORE_REFINING && point->calls++ == CALLS_BEFORE_REFINING)
		fp_translate_deeply(refine, point);
	if (point->check->speculative)
		give_up_hoisting(point, frame);
	else
		fp_translator.reached(point, frame);
}

static void on_callout(struct fp_callout_frame *frame)
{
	uintptr_t *pc = fp_context_gpr(fp_callout_context(frame), FP_GPR_PC);
	struct callout callout = { NULL, fp_callout_data(frame->resume), frame };

	if (callout.point) {
		*pc = callout.point->function + callout.point->offset;
		if (callout.point->kind == FP_CHECKPOINT_ACCESS) {
			reach_check(callout.point, frame);
			return;
		}
		if (callout.point->kind < FP_CHECKPOINT_FRAME) {
			fp_translator.reached(callout.point, frame);
			return;
		}
		if (callout.point->kind == FP_CHECKPOINT_FRAME &&
		    !clear_frame(callout.point, frame))
			return;
	}
	callout.code = fp_code_at(frame->resume);
	if (!callout.point)
		*pc = fp_frames_start(&callout.code->frames,
				      (frame->resume - (uintptr_t)callout.code->stubs) /
					      FP_STUB_SIZE);
	fp_translate_deeply(resolve_deeply, &callout);
}

bool fp_translate_start(const struct fp_translator *translator)
{
	fp_translator = *translator;
	fp_callout_start(on_callout);
	return fp_embed_zydis() && fp_translator_prepare();
}

static void find_careful_copy(void *argument)
{
	struct fp_checkpoint *point = argument;

	if (!fp_translator_lock())
		return;
	point->in_careful_copy = fp_function_enter_carefully(fp_code_at(point->function),
							     point->function + point->offset);
	point->careful = !point->in_careful_copy;
	fp_translator_unlock();
}

bool fp_translate_take_care(struct fp_checkpoint *point, struct fp_callout_frame *frame)
{
	if (!point->careful && !point->in_careful_copy)
		fp_translate_deeply(find_careful_copy, point);
	if (point->in_careful_copy)
		frame->resume = point->in_careful_copy;
	return point->in_careful_copy;
}

void fp_translate_refine(struct fp_checkpoint *point)
{
	struct fp_code *code = fp_code_at(point->function);
	struct fp_origin origins[FP_CHECK_ORIGINS];

	if (!fp_translator_lock())
		return;
	if (fp_region_has(&code->cold, FP_CHECK_CODE_SIZE) &&
	    fp_region_has(&code->data, sizeof(origins) + sizeof(struct fp_piece)) &&
	    code->cold_pieces.count < code->cold_pieces.capacity) {
		struct fp_assembler cold = fp_code_assembler(code, &code->cold, origins);
		uintptr_t start = fp_check_assemble_refinement(point->check, &cold);

		fp_code_add_piece(code, &cold, point->function,
				  fp_code_allocate(code, sizeof(struct fp_piece)));
		fp_check_refine(point->check, start);
	}
	fp_translator_unlock();
}

bool fp_translate_read(uintptr_t address, uint8_t bytes[static FP_LONGEST_INSTRUCTION + 1])
{
	const struct fp_code *code = fp_code_at(address);

	if (!code || !fp_translator_lock())
		return false;

	bool read = fp_code_read(code, address, bytes);
	fp_translator_unlock();
	return read;
}
