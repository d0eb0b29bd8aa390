/* decision.c - find out whether a load of unset bytes, or a comparison of the fill, decides. */
#include "lib/detect/access/judge.h"

#include "lib/arch/x86_64/code/lookahead.h"
#include "lib/arch/x86_64/code/move.h"
#include "lib/detect/call/decide.h"
#include "lib/detect/unset.h"
#include "lib/os/lock.h"
#include "lib/pages/shadow.h"

/* Programs copy unset bytes all the time, and looking ahead takes microseconds. So a load is
 * followed each time at first, then ever more rarely, and in the end taken for a mere copy. */
enum { ALWAYS_FOLLOWED = 16, HITS_TO_IGNORE = 1024, HITS_PER_CERTAIN_COPY = 128 };

/* The branch that this thread has last been reported to be heading for. */
static _Thread_local uintptr_t foreseen;
/* How far before its branch a comparison may lie. */
enum { COMPARISON_REACH = 64 };

/* For following those of the suspect's bytes that have this shade. */
static struct fp_lookahead start_of(const struct fp_suspect *suspect, enum fp_shade shade)
{
	struct fp_range bytes = suspect->bytes;
	struct fp_lookahead start = { suspect->context, fp_suspect_pc(suspect), bytes.start, 0,
				      FP_FILL_NEW,	fp_translate_read };

	for (size_t i = 0; i < FP_MIN(bytes.end - bytes.start, FP_LOOKAHEAD_BYTES); i++)
		start.unset |= (uint32_t)(fp_shadow_at(bytes.start + i) == shade) << i;
	return start;
}

/* Remembers a whole unset word among the bytes, if there is one. */
static void note_copy(struct fp_range bytes)
{
	const size_t word = sizeof(uint32_t);

	for (uintptr_t at = bytes.start; at + word <= bytes.end; at += word) {
		if (fp_shadow_load(at, word) == FP_SHADE_UNSET) {
			fp_unset_note_copy(at, word);
			return;
		}
	}
}

static bool is_due(unsigned hits)
{
	return hits < ALWAYS_FOLLOWED || !(hits & (hits - 1));
}

static void follow(void *argument)
{
	const struct fp_suspect *suspect = argument;
	struct fp_check_access *access = suspect->access;
	struct fp_lookahead start = start_of(suspect, FP_SHADE_UNSET);
	struct fp_decision decision = { .may_vary = true };

	note_copy(suspect->bytes);
	if (start.unset && is_due(access->unset_hits))
		fp_lookahead_run(&start, &decision);

	struct fp_range bytes = { decision.source, decision.source + decision.size };
	if (decision.returns_to)
		fp_call_expect_number(decision.returns_to, decision.number, bytes);
	if (decision.use) {
		foreseen = decision.pcs[0];
		if (fp_unset_report(bytes, decision.use,
				    fp_stack_capture_ahead(suspect->context, decision.frames_left,
							   decision.pcs, decision.pc_count)))
			fp_repeat_count(&(struct fp_repeat){ access->instruction, suspect->context,
							     suspect->first });
		return;
	}

	/* A sum goes back to where it came from, and those bytes stay unset as they are. */
	bool matters = access->role == FP_ROLE_ACCUMULATE || fp_copies_expect(&decision) ||
		       decision.may_vary;
	access->unset_hits += matters ? 1 : HITS_PER_CERTAIN_COPY;
	if (access->unset_hits >= HITS_TO_IGNORE) {
		access->ignores_unset = true;
		fp_translate_refine(suspect->point);
	}
}

/* Calls and pushes write to a stack without any check. */
static bool is_on_own_stack(const struct fp_suspect *suspect)
{
	struct fp_block block;

	if (!fp_block_at(suspect->first, &block) ||
	    fp_context_register(suspect->context, FP_REG_STACK) - block.data >= block.size)
		return false;
	fp_shadow_repaint(fp_block_data(&block), FP_SHADE_UNSET, FP_SHADE_SET);
	return true;
}

void fp_judge_unset_load(struct fp_suspect *suspect)
{
	suspect->first = fp_unset_find(suspect->bytes);
	if (suspect->first == suspect->bytes.end || is_on_own_stack(suspect) || fp_lock_any_held())
		return;
	if (suspect->access->role == FP_ROLE_ACCUMULATE)
		fp_unset_note_sum(suspect->first);
	if (!fp_repeat_is_stale(&(struct fp_repeat){ suspect->access->instruction, suspect->context,
						     suspect->first }))
		fp_translate_deeply(follow, suspect);
}

struct excess {
	const struct fp_suspect *suspect;
	bool decides;
};

/* Libraries rely on such loads in ways that the user cannot change. */
static void follow_excess(void *argument)
{
	struct excess *excess = argument;
	struct fp_lookahead start = start_of(excess->suspect, FP_SHADE_FORBIDDEN);
	const struct fp_module *module = fp_module_get(fp_module_at(start.load));
	struct fp_decision decision;

	if (!start.unset || !module || module->system)
		return;
	fp_lookahead_run(&start, &decision);
	excess->decides = decision.use;
}

bool fp_judge_excess_decides(const struct fp_suspect *suspect)
{
	struct fp_check_access *access = suspect->access;
	struct excess excess = { suspect, false };

	if (access->excess_hits == UINT8_MAX || fp_lock_any_held())
		return false;
	if (is_due(access->excess_hits))
		fp_translate_deeply(follow_excess, &excess);
	access->excess_hits += !excess.decides;
	return excess.decides;
}

/* What the kernel writes may equal the fill, and any argument may be its buffer. */
void fp_judge_system_call(const ucontext_t *context)
{
	for (fp_registers left = FP_SYSTEM_CALL_ARGUMENTS; left; left &= left - 1) {
		uintptr_t address = *fp_context_gpr(context, (unsigned)__builtin_ctz(left));

		if (fp_span_at(address) && fp_shadow_at(address) == FP_SHADE_UNSET)
			fp_shadow_repaint(fp_unset_widen(fp_range_at((void *)address, 0)),
					  FP_SHADE_UNSET, FP_SHADE_SET);
	}
}

struct comparison {
	struct fp_repeat repeat;
	size_t size;
};

static void report_comparison(void *argument)
{
	const struct comparison *comparison = argument;

	if (fp_lookahead_is_moot(comparison->repeat.context, fp_translate_read))
		return;
	fp_unset_report_word(comparison->size, FP_USE_BRANCH,
			     fp_stack_capture_context(comparison->repeat.context));
	fp_repeat_count(&comparison->repeat);
}

void fp_judge_comparison(const struct fp_checkpoint *point, const ucontext_t *context)
{
	struct comparison comparison = { { point->offset, context, 0 }, sizeof(uint32_t) };

	if (foreseen - (point->function + point->offset) < COMPARISON_REACH) {
		foreseen = 0;
		return;
	}
	if (!fp_unset_word_is_suspect() || fp_lock_any_held())
		return;
	if (point->value.width == sizeof(uint64_t)) {
		uint64_t value = point->value.gpr == FP_GPR_NONE
					 ? *(const fp_unaligned_64 *)fp_operand_address(
						   &point->value.memory, context)
					 : *fp_context_gpr(context, point->value.gpr);

		/* An int may have been widened on the way. */
		if (value == FP_UNSET_WORD)
			comparison.size = sizeof(uint64_t);
		else if (value >> 32 != 0 && value >> 32 != UINT32_MAX)
			return;
	}
	if (!fp_repeat_is_stale(&comparison.repeat))
		fp_translate_deeply(report_comparison, &comparison);
}
