#include "lib/heap/guarded/quarantine.h"

#include "lib/heap/guarded/budget.h"
#include "lib/heap/guarded/limits.h"
#include "lib/heap/run.h"
#include "lib/options/options.h"
#include "lib/pages/protect.h"

#define LARGE_ADDRESS_SPACE (1024 * FP_MIB)

/* Oldest first. Apart, so that one huge block does not push out all the small ones. */
static struct fp_run_list small, large;

static void forget_oldest(struct fp_run_list *list)
{
	struct fp_run *run = list->first;

	fp_run_list_remove(list, run);
	if (!fp_single_of(run)->guards_open || fp_protect_close(run, fp_run_whole(run)))
		fp_arena_give(run);
}

void fp_guard_quarantine_put(struct fp_run *run)
{
	struct fp_range open =
		fp_single_of(run)->guards_open ? fp_run_whole(run) : fp_run_slot(run);
	size_t size = fp_run_size(run);

	fp_single_of(run)->opened_guard[0] = fp_single_of(run)->opened_guard[1] = 0;
	fp_single_of(run)->last_fault = 0;
	fp_single_of(run)->guards_open = false;
	/* A run that cannot be closed is dropped: an open one must never serve as another's guard.
	 */
	if (fp_protect_close(run, open))
		fp_run_list_append(fp_slot_is_large(run->span.slot_size) ? &large : &small, run);

	size_t limit = fp_limit_address_space();
	size_t space = FP_MAX(LARGE_ADDRESS_SPACE, fp_options.quarantine);
	while (small.count > fp_budget_freed_blocks() || small.bytes > limit / 2)
		forget_oldest(&small);
	while ((large.bytes > space && large.count > 1) || large.bytes > limit / 2)
		forget_oldest(&large);
	if (size > limit / 2)
		fp_arena_trim(&fp_protected_arena);
}

void fp_guard_quarantine_flush(void)
{
	while (large.first)
		forget_oldest(&large);
	while (small.first)
		forget_oldest(&small);
}
