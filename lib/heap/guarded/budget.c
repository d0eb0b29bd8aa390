#include "lib/heap/guarded/budget.h"

#include "lib/heap/guarded/limits.h"
#include "lib/options/options.h"
#include "lib/pages/protect.h"

enum {
	BUDGET = 16384,		 /* small blocks, live and freed */
	PROTECTED_BUDGET = 4096, /* live ones in the protected arena, where each slows fork */
	FEWEST_FREED = 4096,
	FREED_WHEN_ALL = 131072, /* no block then has the long life of a slot in a slab */
	BUDGET_PARTS = 8
};

/* Guard regions fill page tables, 8 bytes for each page. */
#define LARGEST_IN_REGION (32 * FP_MIB)

static struct counts {
	size_t small_blocks, small_bytes, protected_blocks;
} live;

static bool may_protect(enum fp_guard_priority priority)
{
	/* Far below the kernel's usual limit, there is no need to read it. */
	if (live.protected_blocks < PROTECTED_BUDGET / BUDGET_PARTS)
		return true;

	size_t limit = fp_limit_mappings();
	if (priority < FP_PRIORITY_ASKED)
		limit = FP_MIN(limit, (size_t)2 * PROTECTED_BUDGET);
	else if (priority == FP_PRIORITY_ASKED)
		limit -= limit / BUDGET_PARTS;
	return live.protected_blocks < limit;
}

static bool may_guard_small(enum fp_guard_priority priority)
{
	/* Half is kept for the user's own code, and in each half some for sites yet to come. */
	static const uint8_t parts[] = { [FP_PRIORITY_SYSTEM_SAMPLE] = 3,
					 [FP_PRIORITY_SYSTEM_SITE] = 4,
					 [FP_PRIORITY_USER_SAMPLE] = 7,
					 [FP_PRIORITY_USER_SITE] = BUDGET_PARTS };
	size_t budget = fp_protect_has_regions() ? BUDGET : PROTECTED_BUDGET;

	if (priority == FP_PRIORITY_SUSPECT)
		return true;
	if (live.small_bytes >= fp_limit_address_space())
		return false;
	if (priority == FP_PRIORITY_ASKED)
		return live.small_blocks < BUDGET || live.small_blocks < fp_limit_pages();
	return live.small_blocks < budget / BUDGET_PARTS * parts[priority];
}

struct fp_arena *fp_budget_arena(size_t slot_size, enum fp_guard_priority priority)
{
	if (!fp_slot_is_large(slot_size) && !may_guard_small(priority))
		return NULL;
	if ((fp_slot_is_large(slot_size) || !fp_protect_has_regions()) && may_protect(priority))
		return &fp_protected_arena;
	return fp_protect_has_regions() && slot_size <= LARGEST_IN_REGION ? &fp_region_arena : NULL;
}

static void count(struct counts *counts, const struct fp_run *run, int change)
{
	if (run->arena == &fp_protected_arena)
		counts->protected_blocks += (size_t)change;
	if (!fp_slot_is_large(run->span.slot_size)) {
		counts->small_blocks += (size_t)change;
		counts->small_bytes += (size_t)change * fp_run_size(run);
	}
}

void fp_budget_count(const struct fp_run *run, int change)
{
	count(&live, run, change);
}

size_t fp_budget_freed_blocks(void)
{
	size_t spare = fp_options.guard == FP_GUARD_ALL
			       ? FREED_WHEN_ALL
			       : BUDGET - FP_MIN(live.small_blocks, BUDGET - FEWEST_FREED);

	return FP_MAX(spare, fp_options.quarantine / FP_KIB);
}

size_t fp_budget_protected_blocks(void)
{
	return live.protected_blocks;
}

/* A block is FREED just before it is counted out, so the budget may be ahead of the records. */
bool fp_budget_is_valid(void)
{
	struct counts found = { 0 }, all = { 0 };

	for (struct fp_run *run = fp_run_from(0); run; run = fp_run_from(run->end)) {
		if (run->span.guarded) {
			count(&all, run, 1);
			count(&found, run, run->span.records->state != FP_STATE_FREED);
		}
	}
	return found.small_blocks <= live.small_blocks && live.small_blocks <= all.small_blocks &&
	       found.protected_blocks <= live.protected_blocks &&
	       live.protected_blocks <= all.protected_blocks;
}
