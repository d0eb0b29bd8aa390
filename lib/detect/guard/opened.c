#include "lib/detect/guard/opened.h"

#include "lib/arch/x86_64/page.h"
#include "lib/heap/guarded/guarded.h"
#include "lib/heap/layout.h"
#include "lib/pages/protect.h"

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

bool fp_guard_was_crossed(uintptr_t address)
{
	uintptr_t page = fp_align_down(address, FP_PAGE);

	return !is_in_slot(fp_span_at(page), page) &&
	       (is_breach(page - FP_PAGE) || is_breach(page + FP_PAGE));
}

static bool breach(struct fp_run *run, uintptr_t page)
{
	struct fp_range range = { page, page + FP_PAGE };
	bool inside = is_in_slot(&run->span, page);

	if (!run->span.guarded || fp_guard_was_crossed(page) || !fp_protect_open(run, range))
		return false;
	fp_bytes_fill(range, inside ? FP_FILL_FREED : FP_FILL_FENCE);
	if (!inside)
		run->lone.breach[page > run->span.first] = page;
	run->lone.untidy = true;
	return true;
}

bool fp_guard_open_page(struct fp_run *run, uintptr_t address)
{
	fp_guard_lock();
	bool opened = breach(run, fp_align_down(address, FP_PAGE));
	fp_guard_unlock();
	return opened;
}

void fp_guard_close_again(struct fp_run *run)
{
	fp_guard_lock();
	if (run->span.guarded && run->lone.untidy) {
		if (run->lone.record.state == FP_STATE_FREED)
			fp_protect_close(run, fp_run_whole(run));
		for (size_t side = 0; side < FP_COUNT(run->lone.breach); side++) {
			uintptr_t page = run->lone.breach[side];
			if (page &&
			    fp_protect_close(run, (struct fp_range){ page, page + FP_PAGE }))
				run->lone.breach[side] = 0;
		}
	}
	fp_guard_unlock();
}
