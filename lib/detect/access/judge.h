/* judge.h - what happens when translated code calls out. Context: that of a callout's handler. */
#ifndef FP_DETECT_JUDGE_H
#define FP_DETECT_JUDGE_H

#include "lib/arch/x86_64/code/lanes.h"
#include "lib/arch/x86_64/code/lookahead.h"
#include "lib/heap/block.h"
#include "lib/translate/translate.h"

void fp_judge_checkpoint(struct fp_checkpoint *point, struct fp_callout_frame *frame);

/* An access that is about to happen. */
struct fp_suspect {
	struct fp_checkpoint *point;
	struct fp_check_access *access;
	const ucontext_t *context; /* at the checkpoint, which may come before the instruction */
	struct fp_range bytes;
	uintptr_t first; /* forbidden, or unset */
	bool allowed;	 /* after all: a pool may touch what it has forbidden */
};

static inline uintptr_t fp_suspect_pc(const struct fp_suspect *suspect)
{
	return suspect->point->function + suspect->access->instruction;
}

/* forbidden.c */
void fp_judge_forbidden(struct fp_suspect *suspect);

/* decision.c */
void fp_judge_unset_load(struct fp_suspect *suspect);
/* For a load of a whole word that lies partly in its block. Does the rest decide anything? */
bool fp_judge_excess_decides(const struct fp_suspect *suspect);
void fp_judge_system_call(const ucontext_t *context);
void fp_judge_comparison(const struct fp_checkpoint *point, const ucontext_t *context);

/* copies.c */

/* Returns whether any of the copies is to the heap. */
bool fp_copies_expect(const struct fp_decision *decision);
/* Call before an access is judged, and after a store has marked its bytes. */
void fp_copies_before(struct fp_range bytes);
void fp_copies_after_store(uintptr_t pc, uintptr_t address);

/* repeats.c: a finding that recurs in a hot loop is counted only so often. */

struct fp_repeat {
	uint32_t instruction; /* its offset in the function */
	const ucontext_t *context;
	uintptr_t address; /* in the block that it concerns */
};

/* Has the same been reported many times, with the same stack and for a block with the same ones? */
bool fp_repeat_is_stale(const struct fp_repeat *repeat);
/* Needs fp_translate_deeply(). */
void fp_repeat_count(const struct fp_repeat *repeat);

#endif
