#include "lib/heap/guarded/quarantine.h"

#include "lib/heap/guarded/budget.h"
#include "lib/heap/guarded/limits.h"
#include "lib/options/options.h"
#include "lib/pages/protect.h"

#define LARGE_ADDRESS_SPACE (1024 * FP_MIB)
#define WARM_AFTER (16 * FP_MIB) /* of large blocks freed */
#define WARM_BYTES (8 * FP_MIB)
#define WARM_LARGEST (32 * FP_MIB)
enum { WARM_FEWEST = 2 };

/* Oldest first. Apart, so that one huge block does not push out all the small ones. */
static struct fp_run_list small, large, warm;
static size_t large_bytes_freed;

struct fp_run *fp_freed_take_warm(size_t size)
{
	size_t later = warm.bytes;

	for (struct fp_run *run = warm.first; run; run = run->next) {
		later -= fp_run_size(run);
		if (later <= fp_options.quarantine)
			break;
		if (fp_run_size(run) >= size && fp_run_size(run) / 2 < size) {
			fp_run_list_remove(&warm, run);
			run->lone.last_fault = 0;
			return run;
		}
	}
	return NULL;
}

/* Keeps a run only if it can be closed: an open one must never serve as another's guard. */
static void keep_cold(struct fp_run *run, struct fp_range open)
{
	if (fp_protect_close(run, open))
		fp_run_list_append(fp_slot_is_large(run->span.slot_size) ? &large : &small, run);
}

static void cool_oldest(void)
{
	struct fp_run *run = warm.first;

	fp_run_list_remove(&warm, run);
	run->lone.untidy = false;
	keep_cold(run, fp_run_whole(run));
}

static void forget_oldest(struct fp_run_list *list)
{
	struct fp_run *run = list->first;

	fp_run_list_remove(list, run);
	if (!run->lone.untidy || fp_protect_close(run, fp_run_whole(run)))
		fp_arena_give(run);
}

static bool may_stay_warm(const struct fp_run *run)
{
	return run->arena == &fp_protected_arena && fp_slot_is_large(run->span.slot_size) &&
	       run->span.slot_size <= WARM_LARGEST && large_bytes_freed > WARM_AFTER &&
	       fp_limit_address_space() > WARM_LARGEST;
}

void fp_guard_quarantine_put(struct fp_run *run)
{
	struct fp_range open = run->lone.untidy ? fp_run_whole(run) : fp_run_slot(run);
	size_t size = fp_run_size(run);

	run->lone.breach[0] = run->lone.breach[1] = 0;
	run->lone.last_fault = 0;
	run->lone.untidy = false;
	if (may_stay_warm(run) && fp_protect_hide(open))
		fp_run_list_append(&warm, run);
	else
		keep_cold(run, open);
	if (fp_slot_is_large(run->span.slot_size))
		large_bytes_freed += size;

	size_t limit = fp_limit_address_space();
	size_t space = FP_MAX(LARGE_ADDRESS_SPACE, fp_options.quarantine);
	while (warm.bytes > WARM_BYTES && warm.count > WARM_FEWEST)
		cool_oldest();
	while (small.count > fp_budget_freed_blocks() || small.bytes > limit / 2)
		forget_oldest(&small);
	while ((large.bytes > space && large.count > 1) || large.bytes > limit / 2)
		forget_oldest(&large);
	if (size > limit / 2)
		fp_arena_trim(&fp_protected_arena);
}

void fp_guard_quarantine_flush(void)
{
	while (warm.first)
		cool_oldest();
	while (large.first)
		forget_oldest(&large);
	while (small.first)
		forget_oldest(&small);
}
