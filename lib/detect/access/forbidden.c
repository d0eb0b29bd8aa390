/* forbidden.c - report a load or a store that is about to touch forbidden bytes. */
#include "lib/detect/access/judge.h"

#include "lib/detect/annotated.h"
#include "lib/detect/nearest.h"
#include "lib/os/lock.h"
#include "lib/pages/shadow.h"

static struct fp_repeat repeat_of(const struct fp_suspect *suspect)
{
	return (struct fp_repeat){ suspect->access->instruction, suspect->context, suspect->first };
}

/* The shadow may be wrong about a block that was being allocated while it was first painted, or is
 * being freed by another thread now. Its record is not. */
static bool is_painted_wrongly(const struct fp_suspect *suspect)
{
	struct fp_block block;

	if (!fp_live_block_at(suspect->first, &block) || block.record->pool)
		return false;
	fp_shadow_repaint(fp_block_data(&block), FP_SHADE_FORBIDDEN, FP_SHADE_SET);
	return true;
}

static void report(void *argument)
{
	struct fp_suspect *suspect = argument;
	const struct fp_operand *operand = &suspect->point->check->address;
	uintptr_t pc = fp_suspect_pc(suspect);
	struct fp_finding finding = {
		.detected = FP_DETECTED_ACCESS,
		.access = suspect->access->role == FP_ROLE_LOAD ? FP_ACCESS_READ : FP_ACCESS_WRITE,
		.access_size = suspect->bytes.end - suspect->bytes.start,
		.in_bounds = suspect->first - suspect->bytes.start,
		.address = suspect->first,
		.error = fp_stack_capture_ahead(suspect->context, 1, &pc, 1)
	};
	struct fp_clues clues = { suspect->context, finding.error, 0 };
	struct fp_repeat repeat = repeat_of(suspect);
	char message[FP_MESSAGE_SIZE];
	struct fp_block block;

	if (fp_annotated && fp_annotated_find(suspect->bytes) == suspect->first) {
		suspect->allowed = !fp_annotated_report(&finding);
		if (!suspect->allowed)
			fp_repeat_count(&repeat);
		return;
	}
	/* The base register hints at the intended block only if it differs from the bad address. */
	if (operand->base != FP_GPR_NONE && (operand->index != FP_GPR_NONE || finding.in_bounds ||
					     operand->displacement + suspect->access->offset))
		clues.pointer = *fp_context_gpr(suspect->context, operand->base);
	fp_describe_access(&finding, fp_nearest_block(&finding, &clues, &block) ? &block : NULL,
			   message);
	fp_record_finding(&finding);
	fp_repeat_count(&repeat);
}

void fp_judge_forbidden(struct fp_suspect *suspect)
{
	struct fp_repeat repeat = repeat_of(suspect);

	if (is_painted_wrongly(suspect)) {
		suspect->first = fp_shadow_find(suspect->bytes, FP_SHADE_FORBIDDEN);
		if (suspect->first == suspect->bytes.end)
			return;
	}
	/* In a handler that has interrupted the library, a write is left for the fences to show. */
	if (fp_lock_any_held())
		return;
	suspect->allowed = false;
	if (!fp_repeat_is_stale(&repeat))
		fp_translate_deeply(report, suspect);
	if (suspect->access->role != FP_ROLE_LOAD && !suspect->allowed)
		fp_shadow_repaint(suspect->bytes, FP_SHADE_FORBIDDEN, FP_SHADE_REPORTED);
}
