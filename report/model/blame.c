/* blame.c - which frame of a finding the user should look at. */
#include "report/model/model.h"

bool fp_finding_is_bad_access(const struct fp_report_finding *finding)
{
	return finding->kind == FP_KIND_OVERFLOW || finding->kind == FP_KIND_UNDERFLOW ||
	       finding->kind == FP_KIND_USE_AFTER_FREE;
}

bool fp_finding_is_late(const struct fp_report_finding *finding)
{
	if (finding->detected == FP_DETECTED_SCAN)
		return finding->kind != FP_KIND_LEAK;
	/* Without a write, it is the release itself that is wrong: of a pointer made of fill. */
	return finding->detected == FP_DETECTED_FREE && fp_finding_is_bad_access(finding) &&
	       finding->access != FP_ACCESS_NONE;
}

static int rank(const struct fp_report_frame *frame)
{
	return frame && frame->user ? 1 + 2 * (frame->file != NULL) + !frame->wrapper : 0;
}

const struct fp_report_frame *fp_stack_user_frame(const struct fp_report_stack *stack)
{
	const struct fp_report_frame *best = NULL;

	for (size_t i = 0; stack && i < stack->depth; i++)
		if (rank(&stack->frames[i]) > rank(best))
			best = &stack->frames[i];
	return best;
}

const struct fp_report_frame *fp_finding_user_frame(const struct fp_report_finding *finding,
						    enum fp_stack_role role)
{
	const struct fp_report_stack *stack = finding->stacks[role];
	const struct fp_report_frame *usual = fp_stack_user_frame(stack);
	const struct fp_report_frame *guilty = fp_stack_user_frame(finding->stacks[FP_ROLE_ERROR]);

	if (!usual || !guilty)
		return usual;
	for (const struct fp_report_frame *frame = stack->frames; frame < usual; frame++)
		if (frame->wrapper && frame->function == guilty->function)
			return frame;
	return usual;
}

static const struct fp_report_frame *first_caller(const struct fp_report_stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++)
		if (stack->frames[i].file || stack->frames[i].module)
			return &stack->frames[i];
	return &stack->frames[stack->frames[0].entry && stack->depth > 1];
}

const struct fp_report_frame *fp_finding_location(const struct fp_report_finding *finding)
{
	static const enum fp_stack_role telling[] = { FP_ROLE_ERROR, FP_ROLE_ALLOC, FP_ROLE_FREE };
	/* The error stack of a leak or of late damage only shows who looked. */
	bool looked = finding->kind == FP_KIND_LEAK ||
		      (fp_finding_is_late(finding) && finding->stacks[FP_ROLE_ALLOC]);
	const struct fp_report_frame *fallback = NULL;

	for (size_t i = looked; i < G_N_ELEMENTS(telling); i++) {
		const struct fp_report_stack *stack = finding->stacks[telling[i]];
		const struct fp_report_frame *frame = fp_finding_user_frame(finding, telling[i]);

		if (frame)
			return frame;
		if (stack && !fallback)
			fallback = first_caller(stack);
	}
	return fallback;
}
