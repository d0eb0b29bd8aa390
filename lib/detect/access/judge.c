#include "lib/detect/access/judge.h"

#include "lib/detect/access/access.h"
#include "lib/pages/shadow.h"

/* A string instruction's count may be wild. Past this it will have faulted, or met a fence. */
#define LONGEST_JUDGED (64 * FP_MIB)

static void (*answer_request)(ucontext_t *context);

void fp_access_on_client_request(void (*answer)(ucontext_t *context))
{
	answer_request = answer;
}

/* Optimised code reads whole aligned words at the ends of a string, and ignores the excess. */
static bool is_partial_load(const struct fp_touch *touch)
{
	struct fp_range bytes = { touch->address, touch->address + touch->size };

	if (touch->role != FP_ROLE_LOAD || touch->size != touch->element ||
	    touch->size < sizeof(uint32_t) || touch->size & (touch->size - 1) ||
	    touch->address % touch->size)
		return false;
	for (uintptr_t at = bytes.start; at < bytes.end; at++)
		if (!(fp_shadow_at(at) & FP_SHADE_FORBIDDEN))
			return true;
	return false;
}

static bool judge_touch(const struct fp_touch *touch, void *data)
{
	struct fp_suspect *suspect = data;
	struct fp_range bytes = { touch->address,
				  touch->address + FP_MIN(touch->size, LONGEST_JUDGED) };

	if (!fp_shadow_covers(bytes.start) || !fp_shadow_covers(bytes.end))
		return false;
	fp_copies_before(bytes);
	suspect->bytes = bytes;
	suspect->access->role = touch->role;
	suspect->first = fp_shadow_find(bytes, FP_SHADE_FORBIDDEN);
	if (suspect->first != bytes.end &&
	    (!is_partial_load(touch) || fp_judge_excess_decides(suspect)))
		fp_judge_forbidden(suspect);

	if (touch->copied_from && fp_span_at(bytes.start) && fp_shadow_covers(touch->copied_from)) {
		fp_shadow_copy(bytes, touch->copied_from);
	} else if (touch->role == FP_ROLE_STORE) {
		fp_shadow_repaint(bytes, FP_SHADE_UNSET, FP_SHADE_SET);
	} else if (suspect->first == bytes.end && !suspect->access->ignores_unset) {
		suspect->first = fp_shadow_find(bytes, FP_SHADE_UNSET);
		if (suspect->first != bytes.end)
			fp_judge_unset_load(suspect);
	}
	if (suspect->access->also_sets)
		fp_shadow_repaint(bytes, FP_SHADE_UNSET, FP_SHADE_SET);
	if (touch->role == FP_ROLE_STORE)
		fp_copies_after_store(fp_suspect_pc(suspect), bytes.start);
	return true;
}

static struct fp_touch touch_of(const struct fp_check_access *access, uintptr_t address)
{
	return (struct fp_touch){ address + access->offset, access->size, access->size,
				  access->role, 0 };
}

static bool has_bad_access(const struct fp_check *check, uintptr_t address)
{
	for (size_t i = 0; i < check->count && fp_shadow_covers(address); i++) {
		struct fp_touch touch = touch_of(&check->accesses[i], address);
		struct fp_range bytes = { touch.address, touch.address + touch.size };

		fp_copies_before(bytes);
		if (fp_shadow_find(bytes, FP_SHADE_FORBIDDEN) != bytes.end &&
		    !is_partial_load(&touch))
			return true;
	}
	return false;
}

static void judge_accesses(struct fp_checkpoint *point, struct fp_callout_frame *frame)
{
	struct fp_check *check = point->check;
	struct fp_suspect suspect = { point, .context = fp_callout_context(frame) };
	uintptr_t address = fp_operand_address(&check->address, suspect.context);

	if (!point->lanes.kind && has_bad_access(check, address) &&
	    fp_translate_take_care(point, frame))
		return;
	if (point->lanes.kind) {
		/* A copy, since a string instruction has two roles. */
		struct fp_check_access access = check->accesses[0];
		struct fp_operand operand = check->address;

		operand.displacement += access.offset;
		access.ignores_unset = true;
		suspect.access = &access;
		fp_lanes_each(&point->lanes, &operand, access.role, frame, judge_touch, &suspect);
	}
	for (size_t i = 0; !point->lanes.kind && i < check->count; i++) {
		struct fp_touch touch = touch_of(&check->accesses[i], address);

		suspect.access = &check->accesses[i];
		judge_touch(&touch, &suspect);
	}
}

static void answer(void *context)
{
	answer_request(context);
}

void fp_judge_checkpoint(struct fp_checkpoint *point, struct fp_callout_frame *frame)
{
	/* The shadow has been given up while this thread was in a copy. */
	if (!fp_shadow_on && point->kind != FP_CHECKPOINT_CLIENT_REQUEST)
		return;
	if (point->kind == FP_CHECKPOINT_VALUE)
		fp_judge_comparison(point, fp_callout_context(frame));
	else if (point->kind == FP_CHECKPOINT_SYSTEM_CALL)
		fp_judge_system_call(fp_callout_context(frame));
	else if (point->kind != FP_CHECKPOINT_CLIENT_REQUEST)
		judge_accesses(point, frame);
	else if (answer_request)
		fp_callout_deeply(answer, fp_callout_context(frame), NULL);
}
