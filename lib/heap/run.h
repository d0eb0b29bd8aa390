/* run.h - what the heap keeps in a run of pages: a slab's vacancies, or a single block's record. */
#ifndef FP_HEAP_RUN_H
#define FP_HEAP_RUN_H

#include "lib/heap/block.h"
#include "lib/pages/arena.h"

struct fp_slab {
	uint64_t *vacant; /* a bit for each slot that no thread holds */
	uint32_t vacancies;
	unsigned shard;
} __attribute__((may_alias));

/* A large block or a guarded one. */
struct fp_single {
	struct fp_block_record record;
	/* Guarded blocks only. */
	uintptr_t opened_guard[2]; /* the pages opened after a hit, before and after it; or 0 */
	fp_stack_id last_fault;	   /* 0 if none */
	bool written_guard[2];	   /* the hit on that page was a write */
	bool guards_open;	   /* pages other than a live block's may be open, or hold data */
} __attribute__((may_alias));

static_assert(FP_MAX(sizeof(struct fp_slab), sizeof(struct fp_single)) <=
		      sizeof((struct fp_run){ 0 }.owner),
	      "a run has room for either");

static inline struct fp_slab *fp_slab_of(const struct fp_run *run)
{
	return (struct fp_slab *)run->owner;
}

static inline struct fp_single *fp_single_of(const struct fp_run *run)
{
	return (struct fp_single *)run->owner;
}

#endif
