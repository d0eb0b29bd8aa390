#include "lib/heap/guarded/guarded.h"

#include "lib/arch/x86_64/page.h"
#include "lib/heap/guarded/budget.h"
#include "lib/heap/guarded/limits.h"
#include "lib/heap/guarded/quarantine.h"
#include "lib/heap/large.h"
#include "lib/heap/run.h"
#include "lib/os/lock.h"
#include "lib/pages/protect.h"

static struct fp_lock lock;
static uint64_t refusals;

static bool place(const struct fp_request *request, const struct fp_guard_plan *plan,
		  struct fp_block *block)
{
	size_t align = FP_MAX(request->align, plan->align);
	size_t body = fp_align_up(request->size + request->spare, FP_MIN(align, FP_PAGE));
	size_t slot_size = fp_align_up(FP_MAX(body, 1), FP_PAGE);
	size_t run_size = FP_MAX(align, FP_PAGE) + slot_size + FP_PAGE;
	struct fp_arena *arena = fp_budget_arena(slot_size, plan->priority);
	if (!arena || !fp_protect_is_allowed(arena))
		return false;

	struct fp_run *run = fp_arena_take(arena, run_size, true);
	if (!run)
		return false;

	struct fp_range slot = { fp_align_up(run->start + FP_PAGE, align), 0 };
	slot.end = slot.start + slot_size;
	if (!fp_protect_open(run, slot)) {
		if (!fp_slot_is_large(slot_size))
			fp_limit_mappings_reached(fp_budget_protected_blocks());
		fp_arena_give(run);
		return false;
	}

	uintptr_t data = plan->before || align >= FP_PAGE ? slot.start : slot.end - body;
	*block = fp_run_publish_block(run, slot, data, request->size, true);
	fp_budget_count(run, 1);
	return true;
}

bool fp_guard_take(const struct fp_request *request, const struct fp_guard_plan *plan,
		   struct fp_block *block)
{
	fp_guard_lock();
	bool placed = place(request, plan, block);
	refusals += !placed;
	fp_guard_unlock();
	return placed;
}

void fp_guard_put(struct fp_run *run)
{
	fp_guard_lock();
	fp_budget_count(run, -1);
	fp_guard_quarantine_put(run);
	fp_guard_unlock();
}

static bool is_movable(const struct fp_block *block)
{
	return block->span->guarded && fp_run_of(block->span)->arena == &fp_protected_arena;
}

bool fp_guard_hand_over(const struct fp_block *from, const struct fp_block *to, size_t size)
{
	if (!is_movable(from) || !is_movable(to) || (from->data - to->data) % FP_PAGE)
		return false;

	struct fp_range pages = { from->span->first, fp_align_up(from->data + size, FP_PAGE) };
	return fp_protect_move(pages, fp_run_slot(fp_run_of(to->span)));
}

/* With its guards open, a block takes one mapping at most. */
static void disarm(struct fp_span *span, void *unused)
{
	struct fp_run *run = fp_run_of(span);

	(void)unused;
	if (run->arena == &fp_protected_arena && fp_single_of(run)->record.state == FP_STATE_LIVE &&
	    !fp_single_of(run)->record.user_protected && fp_protect_open(run, fp_run_whole(run)))
		fp_single_of(run)->guards_open = true;
}

void fp_guard_release_memory(void)
{
	fp_guard_lock();
	if (fp_budget_protected_blocks() && fp_limit_mappings_are_spent()) {
		fp_arena_lock();
		fp_span_each(disarm, NULL);
		fp_arena_unlock();
	}
	fp_guard_quarantine_flush();
	fp_arena_trim(&fp_region_arena);
	fp_arena_trim(&fp_protected_arena);
	fp_guard_unlock();
}

uint64_t fp_guard_refusals(void)
{
	return refusals;
}

void fp_guard_lock(void)
{
	fp_lock_acquire(&lock, FP_RANK_GUARDED);
}

void fp_guard_unlock(void)
{
	fp_lock_release(&lock);
}
