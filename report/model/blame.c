/* blame.c - which frame of a finding the user should look at, and which findings share it. */
#include "lib/base/base.h"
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

bool fp_finding_can_be_late(const struct fp_report_finding *finding)
{
	if (finding->kind == FP_KIND_UNINITIALIZED)
		return finding->use != FP_USE_OUTPUT;
	/* A call that writes out of bounds is always seen at once. Not every call that is given a
	 * freed object was: release 0.1.0 did not check locks and streams. */
	return fp_finding_is_bad_access(finding) && finding->access == FP_ACCESS_WRITE &&
	       (finding->detected != FP_DETECTED_CALL || finding->kind == FP_KIND_USE_AFTER_FREE);
}

bool fp_finding_is_far(const struct fp_report_finding *finding)
{
	enum { FENCE = 16 };

	if (finding->kind == FP_KIND_UNDERFLOW)
		return finding->block.offset < -FENCE;
	return finding->kind == FP_KIND_OVERFLOW && finding->block.present &&
	       (uint64_t)finding->block.offset >= finding->block.size + FENCE;
}

uint64_t fp_line_key(const struct fp_report_frame *frame)
{
	if (!frame)
		return 0;
	if (frame->file && frame->line)
		return fp_hash_mix(fp_hash_mix(1, (uintptr_t)frame->file), frame->line);
	return fp_hash_mix(fp_hash_mix(2, (uintptr_t)frame->module), frame->offset);
}

uint64_t fp_statement_key(const struct fp_report_finding *finding)
{
	bool unset = finding->kind == FP_KIND_UNINITIALIZED;
	uint64_t key = fp_hash_mix(finding->kind + 1, finding->advisory);

	if (!(unset || fp_finding_is_bad_access(finding)) || fp_finding_is_late(finding) ||
	    !fp_stack_user_frame(finding->stacks[FP_ROLE_ERROR]))
		return 0;
	/* The crash on an unset pointer may not know the block that the pointer came from. */
	for (size_t role = 0; role < (unset ? FP_ROLE_FREE : FP_ROLE_ORIGIN); role++) {
		const struct fp_report_stack *stack = finding->stacks[role];

		for (size_t i = 0; stack && i < stack->depth; i++)
			if (stack->frames[i].user)
				key = fp_hash_mix(key, fp_line_key(&stack->frames[i]));
	}
	return key;
}

uint64_t fp_block_key(const struct fp_report_finding *finding)
{
	if (!fp_finding_is_bad_access(finding) || finding->detected != FP_DETECTED_ACCESS ||
	    !finding->block.request || !finding->processes->len)
		return 0;

	uint64_t key = fp_hash_mix(fp_hash_mix(1, finding->kind), finding->access);
	return fp_hash_mix(fp_hash_mix(key, (uintptr_t)finding->processes->pdata[0]),
			   finding->block.request);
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
