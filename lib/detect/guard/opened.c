#include "lib/detect/guard/opened.h"

#include "lib/arch/x86_64/page.h"
#include "lib/heap/guarded/guarded.h"
#include "lib/heap/layout.h"
#include "lib/heap/run.h"
#include "lib/pages/protect.h"

#include <errno.h>

/* Reported calls that are under way in this thread. */
static _Thread_local unsigned excuses;

static bool is_opened_guard(uintptr_t page)
{
	struct fp_span *span = fp_span_at(page);

	return span && span->guarded &&
	       (fp_single_of(fp_run_of(span))->opened_guard[0] == page ||
		fp_single_of(fp_run_of(span))->opened_guard[1] == page);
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
	return is_in_slot(&run->span, address) && fp_single_of(run)->record.state != FP_STATE_FREED
		       ? NULL
		       : run;
}

bool fp_guard_was_crossed(uintptr_t address)
{
	uintptr_t page = fp_align_down(address, FP_PAGE);

	return !is_in_slot(fp_span_at(page), page) &&
	       (is_opened_guard(page - FP_PAGE) || is_opened_guard(page + FP_PAGE));
}

static bool open_page(struct fp_run *run, uintptr_t page, bool write)
{
	struct fp_range range = { page, page + FP_PAGE };
	bool inside = is_in_slot(&run->span, page);

	if (!run->span.guarded || fp_guard_was_crossed(page) || !fp_protect_open(run, range))
		return false;
	fp_bytes_fill(range, inside ? FP_FILL_FREED : FP_FILL_FENCE);
	if (!write)
		fp_protect_forbid_writes(range);
	if (!inside) {
		fp_single_of(run)->opened_guard[page > run->span.first] = page;
		fp_single_of(run)->written_guard[page > run->span.first] = write;
	}
	fp_single_of(run)->guards_open = true;
	return true;
}

bool fp_guard_open_page(struct fp_run *run, uintptr_t address, bool write)
{
	fp_guard_lock();
	bool opened = open_page(run, fp_align_down(address, FP_PAGE), write);
	fp_guard_unlock();
	return opened;
}

static void close_again(struct fp_run *run)
{
	fp_guard_lock();
	if (run->span.guarded && fp_single_of(run)->guards_open) {
		if (fp_single_of(run)->record.state == FP_STATE_FREED)
			fp_protect_close(run, fp_run_whole(run));
		for (size_t side = 0; side < FP_COUNT(fp_single_of(run)->opened_guard); side++) {
			uintptr_t page = fp_single_of(run)->opened_guard[side];
			if (page &&
			    fp_protect_close(run, (struct fp_range){ page, page + FP_PAGE }))
				fp_single_of(run)->opened_guard[side] = 0;
		}
	}
	fp_guard_unlock();
}

void fp_guard_excuse(void)
{
	excuses++;
}

bool fp_guard_is_excused(void)
{
	return excuses;
}

void fp_guard_end_excuse(const void *pointer, size_t size)
{
	int saved = errno;
	uintptr_t ends[] = { (uintptr_t)pointer, (uintptr_t)pointer + size };

	for (size_t i = 0; i < FP_COUNT(ends); i++) {
		struct fp_span *span = fp_span_at(ends[i]);
		if (span && span->guarded)
			close_again(fp_run_of(span));
	}
	excuses--;
	errno = saved;
}
