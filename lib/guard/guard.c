#include "lib/guard/guard.h"

#include "lib/guard/backend.h"
#include "lib/guard/limits.h"
#include "lib/guard/ready.h"
#include "lib/heap/layout.h"
#include "lib/heap/lone.h"
#include "lib/options/options.h"
#include "lib/os/lock.h"

#include <sys/mman.h>

enum {
	BUDGET = 16384,		 /* small blocks, live and freed */
	PROTECTED_BUDGET = 4096, /* live ones in the protected arena, where each slows fork */
	FEWEST_FREED = 4096,
	BUDGET_PARTS = 8
};

#define FREED_ADDRESS_SPACE (1024 * FP_MIB)

/* Closing a block gives up its pages, and the next one faults each in anew. A program that has
 * freed WARM_AFTER bytes of large blocks is using them as buffers, so its later ones are only
 * hidden, and serve again when their quarantine is over. */
#define WARM_AFTER (16 * FP_MIB)
#define WARM_BYTES (8 * FP_MIB)
#define WARM_LARGEST (32 * FP_MIB)
enum { WARM_FEWEST = 2 };

static struct {
	struct fp_lock lock;
	size_t small_blocks, small_bytes, protected_blocks; /* live */
	size_t large_bytes_freed;
	uint64_t refusals;
	struct fp_run_list cold, warm; /* freed, oldest first */
} guards;

static struct fp_range slot_of(const struct fp_run *run)
{
	return (struct fp_range){ run->span.first, run->span.first + run->span.slot_size };
}

static bool is_large(size_t slot_size)
{
	return slot_size > FP_SLAB_SIZE;
}

static bool may_protect(enum fp_guard_rank rank)
{
	/* Far below the kernel's usual limit, there is no need to read it. */
	if (guards.protected_blocks < PROTECTED_BUDGET / BUDGET_PARTS)
		return true;

	size_t limit = fp_limit_mappings();
	if (rank < FP_RANK_ASKED)
		limit = FP_MIN(limit, (size_t)2 * PROTECTED_BUDGET);
	else if (rank == FP_RANK_ASKED)
		limit -= limit / BUDGET_PARTS;
	return guards.protected_blocks < limit;
}

static bool may_guard_small(enum fp_guard_rank rank)
{
	/* Half is kept for the user's own code, and in each half some for sites yet to come. */
	static const uint8_t parts[] = { [FP_RANK_SYSTEM_SAMPLE] = 3,
					 [FP_RANK_SYSTEM_SITE] = 4,
					 [FP_RANK_USER_SAMPLE] = 7,
					 [FP_RANK_USER_SITE] = BUDGET_PARTS };
	size_t budget = fp_backend_can_mark() ? BUDGET : PROTECTED_BUDGET;

	if (rank == FP_RANK_SUSPECT)
		return true;
	if (guards.small_bytes >= fp_limit_address_space())
		return false;
	if (rank == FP_RANK_ASKED)
		return guards.small_blocks < BUDGET || guards.small_blocks < fp_limit_pages();
	return guards.small_blocks < budget / BUDGET_PARTS * parts[rank];
}

static struct fp_arena *arena_for(size_t slot_size, enum fp_guard_rank rank)
{
	if (!is_large(slot_size) && !may_guard_small(rank))
		return NULL;
	if ((is_large(slot_size) || !fp_backend_can_mark()) && may_protect(rank))
		return &fp_protected_arena;
	return fp_backend_can_mark() && slot_size <= WARM_LARGEST ? &fp_marked_arena : NULL;
}

/* A warm run of about this size, whose block has been followed by a quarantine's worth. */
static struct fp_run *take_warm(size_t size)
{
	size_t later = guards.warm.bytes;

	for (struct fp_run *run = guards.warm.first; run; run = run->next) {
		later -= fp_run_size(run);
		if (later <= fp_options.quarantine)
			break;
		if (fp_run_size(run) >= size && fp_run_size(run) / 2 < size) {
			fp_run_list_remove(&guards.warm, run);
			run->lone.last_fault = 0;
			return run;
		}
	}
	return NULL;
}

static void count(const struct fp_run *run, size_t change)
{
	if (run->arena == &fp_protected_arena)
		guards.protected_blocks += change;
	if (!is_large(run->span.slot_size)) {
		guards.small_blocks += change;
		guards.small_bytes += change * fp_run_size(run);
	}
}

/* Keeps a run only if it can be closed: an open one must never serve as another's guard. */
static void keep_cold(struct fp_run *run, struct fp_range open)
{
	if (fp_backend_close(run, open))
		fp_run_list_append(&guards.cold, run);
}

static struct fp_range whole(const struct fp_run *run)
{
	return (struct fp_range){ run->start, run->end };
}

static bool place(const struct fp_request *request, const struct fp_guard_plan *plan,
		  struct fp_block *block)
{
	size_t align = FP_MAX(request->align, plan->align);
	size_t body = fp_align_up(request->size + request->spare, FP_MIN(align, FP_PAGE));
	size_t slot_size = fp_align_up(FP_MAX(body, 1), FP_PAGE);
	size_t run_size = FP_MAX(align, FP_PAGE) + slot_size + FP_PAGE;
	struct fp_arena *arena = arena_for(slot_size, plan->rank);
	if (!arena)
		return false;

	struct fp_run *run = is_large(slot_size) ? take_warm(run_size) : NULL;
	bool warm = run;
	if (arena == &fp_marked_arena && slot_size == FP_PAGE && align <= FP_PAGE)
		run = fp_ready_take();

	bool open = run && !warm;
	if (!run)
		run = fp_arena_take(arena, run_size, true);
	if (!run)
		return false;

	struct fp_range slot = { fp_align_up(run->start + FP_PAGE, align), 0 };
	slot.end = slot.start + slot_size;
	if (!open && !fp_backend_open(run, slot)) {
		if (!is_large(slot_size))
			fp_limit_mappings_reached(guards.protected_blocks);
		if (!warm || fp_backend_close(run, whole(run)))
			fp_arena_give(run);
		return false;
	}

	uintptr_t data = plan->before || align >= FP_PAGE ? slot.start : slot.end - body;
	if (warm && request->zeroed && request->size > FP_FILLED)
		fp_bytes_fill((struct fp_range){ data + FP_FILLED, data + request->size }, 0);
	*block = fp_lone_publish(run, slot, data, request->size, true);
	run->lone.untidy = warm;
	count(run, 1);
	return true;
}

bool fp_guard_take(const struct fp_request *request, const struct fp_guard_plan *plan,
		   struct fp_block *block)
{
	fp_lock_acquire(&guards.lock);
	bool placed = place(request, plan, block);
	guards.refusals += !placed;
	fp_lock_release(&guards.lock);
	return placed;
}

static void cool_oldest(void)
{
	struct fp_run *run = guards.warm.first;

	fp_run_list_remove(&guards.warm, run);
	run->lone.untidy = false;
	keep_cold(run, whole(run));
}

static void forget_oldest(void)
{
	struct fp_run *run = guards.cold.first;

	fp_run_list_remove(&guards.cold, run);
	if (!run->lone.untidy || fp_backend_close(run, whole(run)))
		fp_arena_give(run);
}

static bool may_stay_warm(const struct fp_run *run)
{
	return run->arena == &fp_protected_arena && is_large(run->span.slot_size) &&
	       run->span.slot_size <= WARM_LARGEST && guards.large_bytes_freed > WARM_AFTER &&
	       fp_limit_address_space() > WARM_LARGEST;
}

void fp_guard_put(struct fp_run *run)
{
	fp_lock_acquire(&guards.lock);
	count(run, (size_t)-1);
	size_t size = fp_run_size(run);

	struct fp_range open = run->lone.untidy ? whole(run) : slot_of(run);
	run->lone.breach[0] = run->lone.breach[1] = 0;
	run->lone.last_fault = 0;
	run->lone.untidy = false;
	if (may_stay_warm(run) && fp_backend_hide(open))
		fp_run_list_append(&guards.warm, run);
	else
		keep_cold(run, open);
	if (is_large(run->span.slot_size))
		guards.large_bytes_freed += run->span.slot_size;

	while (guards.warm.bytes > WARM_BYTES && guards.warm.count > WARM_FEWEST)
		cool_oldest();

	size_t most = FP_MAX(BUDGET - FP_MIN(guards.small_blocks, BUDGET), FEWEST_FREED);
	size_t limit = fp_limit_address_space();
	size_t space = FP_MAX(FREED_ADDRESS_SPACE, fp_options.quarantine);
	most = FP_MAX(most, fp_options.quarantine / FP_KIB);
	while (guards.cold.count > most || guards.cold.bytes > limit ||
	       (guards.cold.bytes > space && guards.cold.count > 1))
		forget_oldest();
	if (limit < FREED_ADDRESS_SPACE && size > limit)
		fp_arena_trim(&fp_protected_arena);
	fp_lock_release(&guards.lock);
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
	return fp_backend_move(pages, slot_of(fp_run_of(to->span)));
}

static bool is_breach(uintptr_t page)
{
	struct fp_span *span = fp_span_at(page);

	return span && span->guarded &&
	       (fp_run_of(span)->lone.breach[0] == page || fp_run_of(span)->lone.breach[1] == page);
}

static bool is_in_slot(const struct fp_span *span, uintptr_t address)
{
	return span && span->slots && address - span->first < span->slot_size;
}

struct fp_run *fp_guard_closed_at(uintptr_t address)
{
	struct fp_run *run = fp_run_of(fp_span_at(address));

	/* No other part of the heap can fault, unless the program has protected a block itself. */
	if (!run || (run->span.slots && !run->span.guarded))
		return NULL;
	return is_in_slot(&run->span, address) && run->lone.record.state != FP_STATE_FREED ? NULL
											   : run;
}

bool fp_guard_runs_through(uintptr_t address)
{
	uintptr_t page = fp_align_down(address, FP_PAGE);

	return !is_in_slot(fp_span_at(page), page) &&
	       (is_breach(page - FP_PAGE) || is_breach(page + FP_PAGE));
}

static bool breach(struct fp_run *run, uintptr_t page)
{
	struct fp_range range = { page, page + FP_PAGE };
	bool inside = is_in_slot(&run->span, page);

	if (!run->span.guarded || fp_guard_runs_through(page) || !fp_backend_open(run, range))
		return false;
	fp_bytes_fill(range, inside ? FP_FILL_FREED : FP_FILL_FENCE);
	if (!inside)
		run->lone.breach[page > run->span.first] = page;
	run->lone.untidy = true;
	return true;
}

bool fp_guard_breach(struct fp_run *run, uintptr_t address)
{
	fp_lock_acquire(&guards.lock);
	bool opened = breach(run, fp_align_down(address, FP_PAGE));
	fp_lock_release(&guards.lock);
	return opened;
}

void fp_guard_repair(struct fp_run *run)
{
	fp_lock_acquire(&guards.lock);
	if (run->span.guarded && run->lone.untidy) {
		if (run->lone.record.state == FP_STATE_FREED)
			fp_backend_close(run, whole(run));
		for (size_t side = 0; side < FP_COUNT(run->lone.breach); side++) {
			uintptr_t page = run->lone.breach[side];
			if (page &&
			    fp_backend_close(run, (struct fp_range){ page, page + FP_PAGE }))
				run->lone.breach[side] = 0;
		}
	}
	fp_lock_release(&guards.lock);
}

/* With its guards open, a block takes one mapping at most. */
static void disarm(struct fp_span *span, void *unused)
{
	struct fp_run *run = fp_run_of(span);

	(void)unused;
	if (run->arena == &fp_protected_arena && run->lone.record.state == FP_STATE_LIVE &&
	    !run->lone.record.shielded && fp_backend_open(run, whole(run)))
		run->lone.untidy = true;
}

void fp_guard_give_way(void)
{
	fp_lock_acquire(&guards.lock);
	fp_limit_forget();
	if (guards.protected_blocks && fp_limit_mappings_are_spent()) {
		fp_arena_lock();
		fp_span_each(disarm, NULL);
		fp_arena_unlock();
	}
	fp_ready_flush();
	while (guards.warm.first)
		cool_oldest();
	while (guards.cold.first)
		forget_oldest();
	fp_arena_trim(&fp_marked_arena);
	fp_arena_trim(&fp_protected_arena);
	fp_lock_release(&guards.lock);
}

uint64_t fp_guard_refusals(void)
{
	return guards.refusals;
}

void fp_guard_lock(void)
{
	fp_lock_acquire(&guards.lock);
}

void fp_guard_unlock(void)
{
	fp_lock_release(&guards.lock);
}
