#include "lib/control/sampling.h"

#include "lib/arch/x86_64/page.h"
#include "lib/control/rerun/rerun.h"
#include "lib/detect/access/access.h"
#include "lib/detect/focus_id.h"
#include "lib/heap/shading.h"
#include "lib/options/options.h"

enum {
	ALL_SAMPLED = 4096, /* every block of a small program */
	THINNING = 256,	    /* after that, gaps of at least this part of the requests so far */
	LONG_GAP = 8192,
	SYSTEM_SITE_GUARDS = 4,
	USER_SITE_GUARDS = 8,
	SYSTEM_ALLOWANCE = 256,
	REQUESTS_PER_SYSTEM_GUARD = 1024,
	/* Where loads and stores are checked, guards are left with what libc does unseen. */
	CHECKED_SITE_GUARDS = 1,
	CHECKED_ALLOWANCE = 64,
	REQUESTS_PER_CHECKED_GUARD = 8192,
	LARGE_SITE_GUARDS = 2,
	/* Overflows are far more common than underflows. */
	ONE_BEFORE_IN = 4,
	/* A site is known by SITE_SLOT_BITS of its hash for its slot, and more for its tag. */
	SITE_SLOT_BITS = 14,
	SITE_PROBES = 20,
	/* The first probes stay in the table's first page, which is all that a short run needs. */
	NEAR_PROBES = 4,
	NEAR_SITES = FP_PAGE / sizeof(uint32_t),
	COUNT_BITS = 8,
	COUNT_MASK = (1 << COUNT_BITS) - 1
};

_Atomic uint8_t fp_settled_stacks[((size_t)1 << FP_STACK_ID_BITS) / 8];

static _Atomic uint64_t rationed_guards;

/* Tag and count of guarded blocks. Threads may lose a count in a race, which costs one guard. */
static _Atomic uint32_t sites[1 << SITE_SLOT_BITS];

static _Thread_local uint64_t next_sample; /* by fp_request_count() */

/* The gaps vary, or a loop might show the sample the same allocation every time. */
static uint64_t gap_after(uint64_t number)
{
	uint64_t shortest = FP_MIN(number / THINNING, LONG_GAP);

	if (fp_access_is_checked())
		shortest = LONG_GAP;
	else if (number < ALL_SAMPLED)
		return 1;
	return shortest + fp_hash_mix(0, number) % shortest;
}

bool fp_sampling_is_due(const struct fp_thread *thread, uint64_t number)
{
	uint64_t count = fp_request_count(thread);

	if (count < next_sample)
		return false;
	next_sample = count + gap_after(number);
	return true;
}

uint64_t fp_sampling_distance(const struct fp_thread *thread)
{
	return next_sample - fp_request_count(thread) - 1;
}

/* How many guards the stack's site had before this one. Past the largest count it goes on round
 * the upper half, so that the sides keep changing. */
static unsigned count_site(fp_stack_id stack, unsigned wanted, bool always)
{
	uint64_t hash = fp_stack_site(stack);
	uint32_t tag = (uint32_t)(hash >> 32) & ~(uint32_t)COUNT_MASK;

	for (size_t probe = 0; probe < SITE_PROBES; probe++) {
		size_t range = probe < NEAR_PROBES ? NEAR_SITES : FP_COUNT(sites);
		_Atomic uint32_t *site = &sites[(hash + probe) % range];
		uint32_t entry = atomic_load_explicit(site, memory_order_relaxed);
		if (entry && (entry & ~(uint32_t)COUNT_MASK) != tag)
			continue;

		unsigned count = entry & COUNT_MASK;
		unsigned next = count == COUNT_MASK ? COUNT_MASK / 2 + 1 : count + 1;
		if (count < wanted || always)
			atomic_store_explicit(site, tag | next, memory_order_relaxed);
		return count;
	}
	/* So many sites have spent the budget anyway. */
	return wanted;
}

static void settle(fp_stack_id stack)
{
	if (!fp_sampling_is_settled(stack))
		atomic_fetch_or(&fp_settled_stacks[stack / 8], (uint8_t)(1U << stack % 8));
}

/* A test run is mostly shells, compilers and interpreters. Where none of the user's code is on the
 * stack, or that code is checked anyway, guards must be earned. */
static bool has_earned(const struct fp_request *request)
{
	return fp_access_is_checked()
		       ? rationed_guards <
				 CHECKED_ALLOWANCE + request->number / REQUESTS_PER_CHECKED_GUARD
		       : rationed_guards <
				 SYSTEM_ALLOWANCE + request->number / REQUESTS_PER_SYSTEM_GUARD;
}

static unsigned guards_per_site(bool rationed, bool large)
{
	if (!rationed)
		return USER_SITE_GUARDS;
	if (fp_access_is_checked())
		return large ? LARGE_SITE_GUARDS : CHECKED_SITE_GUARDS;
	return SYSTEM_SITE_GUARDS;
}

/* No type of this size needs more than the largest power of two that divides it. */
static size_t exact_alignment(size_t size)
{
	return (size_t)1 << __builtin_ctzl(size | FP_MIN_ALIGN);
}

static bool plan_focus(const struct fp_request *request, struct fp_guard_plan *plan)
{
	struct fp_focus focus;

	if (fp_sampling_is_settled(request->stack) || !fp_focus_on(request->stack, &focus))
		return false;
	plan->priority =
		request->number >= focus.from_request ? FP_PRIORITY_SUSPECT : FP_PRIORITY_ASKED;
	plan->before |= focus.before;
	if (focus.exact)
		plan->align = exact_alignment(request->size);
	return true;
}

bool fp_sampling_forbids_spare(const struct fp_request *request)
{
	struct fp_focus focus;
	bool cheap = request->size <= FP_UNIT;

	if (fp_options.guard == FP_GUARD_ALL && cheap)
		return true;
	return fp_focus_on(request->stack, &focus) &&
	       (cheap ||
		(request->number >= focus.from_request && request->number <= focus.to_request));
}

bool fp_sampling_plan(const struct fp_request *request, struct fp_guard_plan *plan)
{
	bool large = request->size + request->spare > FP_SLAB_SIZE;

	if (!request->sampled && !large && fp_sampling_is_settled(request->stack))
		return false;
	*plan = (struct fp_guard_plan){
		.priority = FP_PRIORITY_ASKED,
		.before = fp_options.guard_side == FP_SIDE_BEFORE,
		.align = fp_options.exact ? exact_alignment(request->size) : FP_MIN_ALIGN,
	};
	if (fp_rerun_state)
		plan->align = FP_MAX(plan->align, fp_rerun_least_alignment(request));
	if (plan_focus(request, plan) || fp_options.guard == FP_GUARD_ALL)
		return true;

	bool user = fp_stack_is_user(request->stack);
	bool rationed = !user || fp_access_is_checked();
	/* A guarded buffer has all of its pages faulted in again each time that it is allocated. */
	bool due = request->sampled ||
		   (large && (!rationed || request->size + request->spare > FP_LONGEST_FORBIDDEN));
	if (fp_options.guard == FP_GUARD_NONE || (rationed && !large && !has_earned(request))) {
		settle(request->stack);
		return false;
	}

	unsigned wanted = guards_per_site(rationed, large);
	unsigned count = count_site(request->stack, wanted, due);
	bool young = count < wanted;
	if (!young)
		settle(request->stack);
	if (user)
		plan->priority = young ? FP_PRIORITY_USER_SITE : FP_PRIORITY_USER_SAMPLE;
	else
		plan->priority = young ? FP_PRIORITY_SYSTEM_SITE : FP_PRIORITY_SYSTEM_SAMPLE;
	if (fp_options.guard_side == FP_SIDE_AUTO && !fp_options.exact)
		plan->before = count % ONE_BEFORE_IN == ONE_BEFORE_IN - 1 && !request->spare;
	if (rationed && !large && (due || young))
		rationed_guards++;
	return due || young;
}
