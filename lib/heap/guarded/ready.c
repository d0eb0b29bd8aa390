#include "lib/heap/guarded/ready.h"

#include "lib/arch/x86_64/page.h"
#include "lib/pages/protect.h"

enum { SINGLY_AT_FIRST = 512 };

static struct fp_run_list ready;

static struct fp_range page_of(const struct fp_run *run)
{
	return (struct fp_range){ run->start + FP_PAGE, run->start + 2 * FP_PAGE };
}

static struct fp_run *pop(void)
{
	struct fp_run *run = ready.first;

	if (run)
		fp_run_list_remove(&ready, run);
	return run;
}

void fp_ready_flush(void)
{
	for (struct fp_run *run; (run = pop());)
		if (fp_protect_close(run, page_of(run)))
			fp_arena_give(run);
}

static bool refill(void)
{
	struct fp_range pages[FP_BACKEND_BATCH];

	for (struct fp_run *run; ready.count < FP_COUNT(pages) &&
				 (run = fp_arena_take(&fp_region_arena, FP_UNIT, true));) {
		pages[ready.count] = page_of(run);
		fp_run_list_append(&ready, run);
	}
	if (fp_protect_open_batch(pages, ready.count))
		return true;
	fp_ready_flush();
	return false;
}

struct fp_run *fp_ready_take(void)
{
	static unsigned requests;
	static bool refused;

	if (requests < SINGLY_AT_FIRST)
		requests++;
	else if (!ready.first && !refused)
		refused = !refill();
	return pop();
}
