/* shadow_room.c - make room in the shadow for a program that wants a mapping there.
 *
 * The shadow takes a quarter of the address space, and nearly all of it stands for addresses that
 * nothing uses. Such a part can be given away, if those addresses are reserved in its place.
 */
#include "lib/os/memory.h"
#include "lib/pages/shadow.h"

#include <sys/mman.h>

static const struct fp_range shadow = { FP_SHADOW_START, FP_SHADOW_END };

static struct fp_range within(struct fp_range range, struct fp_range bounds)
{
	range = (struct fp_range){ FP_MAX(range.start, bounds.start),
				   FP_MIN(range.end, bounds.end) };
	return range.start < range.end ? range : (struct fp_range){ 0, 0 };
}

static struct fp_range whole_pages(struct fp_range range)
{
	range = within(range, (struct fp_range){ 0, (uintptr_t)1 << FP_ADDRESS_BITS });
	return (struct fp_range){ fp_align_down(range.start, FP_PAGE),
				  fp_align_up(range.end, FP_PAGE) };
}

static struct fp_range shadow_of(struct fp_range range)
{
	return (struct fp_range){ (uintptr_t)fp_shadow_of(range.start),
				  (uintptr_t)fp_shadow_of(range.end) };
}

static struct fp_range described_by(struct fp_range part)
{
	return (struct fp_range){ (part.start - FP_SHADOW_START) << FP_GRANULE_SHIFT,
				  (part.end - FP_SHADOW_START) << FP_GRANULE_SHIFT };
}

/* The first run of our reserved addresses within range, or an empty one. */
static struct fp_range first_reserved(struct fp_range range)
{
	return within(fp_memory_next_sparse(range.start), range);
}

static bool is_reserved(struct fp_range range)
{
	struct fp_range run = first_reserved(range);

	return run.start == range.start && run.end == range.end;
}

static bool reserve(struct fp_range range)
{
	return !range.end || fp_memory_map_sparse(range.start, range.end - range.start, PROT_NONE);
}

static bool take_out_of_use(struct fp_range range)
{
	return is_reserved(within(range, shadow)) && range.start &&
	       reserve(within(range, (struct fp_range){ 0, shadow.start })) &&
	       reserve(within(range, (struct fp_range){ shadow.end + FP_PAGE, UINTPTR_MAX }));
}

static bool is_in_gap(struct fp_range pages)
{
	const struct fp_range gap = { FP_SHADOW_GAP_START, FP_SHADOW_GAP_END };

	return within(pages, gap).end && !fp_shadow_covers(described_by(gap).start);
}

bool fp_shadow_can_spare(struct fp_range pages)
{
	pages = whole_pages(pages);
	if (!pages.end || is_in_gap(pages))
		return true;
	if (!is_reserved(shadow_of(pages)) || within(shadow_of(pages), pages).end)
		return false;

	struct fp_range rest = within(pages, shadow);
	for (struct fp_range run; (run = first_reserved(rest)).end; rest.start = run.end)
		if (!take_out_of_use(described_by(run)))
			return false;
	return true;
}

void fp_shadow_give_up(struct fp_range pages)
{
	struct fp_range rest = whole_pages(pages);

	if (is_in_gap(rest))
		return;
	/* Outside the shadow, only what has lost its own shadow is reserved for this. */
	if (is_reserved(shadow_of(rest)))
		rest = within(rest, shadow);
	for (struct fp_range run; (run = first_reserved(rest)).end; rest.start = run.end)
		fp_memory_unmap((void *)run.start, run.end - run.start);
}
