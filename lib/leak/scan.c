#include "lib/leak/scan.h"

#include "lib/heap/request.h"
#include "lib/leak/threads.h"
#include "lib/options/options.h"

#include <errno.h>

#define CLASS(name) (1U << FP_LEAK_##name)

static const struct fp_pool_source *_Atomic object_source;

void fp_leak_set_pools(const struct fp_pool_source *source)
{
	object_source = source;
}

static unsigned classes_to_record(const struct fp_scan_state *scan)
{
	unsigned classes = CLASS(DEFINITE) | CLASS(POSSIBLE);

	/* Otherwise they are shown as part of their root. */
	if ((scan->leaks & (CLASS(DEFINITE) | CLASS(INDIRECT))) == CLASS(INDIRECT) ||
	    !(scan->show_leaks & CLASS(DEFINITE)))
		classes |= scan->show_leaks & CLASS(INDIRECT);
	classes |= scan->show_leaks & CLASS(REACHABLE);
	/* Blocks that are not lost may yet be freed. */
	if (!scan->last && !scan->snapshot)
		classes &= CLASS(DEFINITE) | CLASS(INDIRECT);
	return scan->only_counts ? 0 : classes;
}

static void note_failures(struct fp_scan_state *scan)
{
	scan->failed |= scan->work.state.failed || scan->doubts.state.failed ||
			scan->tangled.state.failed || scan->stacks.state.failed ||
			scan->groups.state.failed;
}

static void find_own_stack(struct fp_scan_state *scan)
{
	if (scan->context) {
		fp_live_from_context(&scan->live, scan->context);
		fp_live_leave_kill(&scan->live);
	} else {
		fp_live_from_here(&scan->live, scan->frames_out);
	}
	if (scan->sp)
		scan->live.sp = scan->sp;
}

static void classify(struct fp_scan_state *scan)
{
	find_own_stack(scan);
	fp_touched_open(&scan->pages);
	scan->tracing = scan->listed & scan->show_leaks & (CLASS(POSSIBLE) | CLASS(REACHABLE));
	fp_roots_mark(scan);
	fp_mark_possible(scan);
	fp_leak_groups_add_chains(scan);
	note_failures(scan);
	if (scan->unreached && !scan->failed)
		fp_lost_classify(scan);
	note_failures(scan);
	fp_leak_groups_finish(scan);
	note_failures(scan);
	fp_touched_close(&scan->pages);
}

static void release(struct fp_scan_state *scan)
{
	FP_VECTOR_FREE(&scan->spans);
	FP_VECTOR_FREE(&scan->objects);
	FP_VECTOR_FREE(&scan->work);
	FP_VECTOR_FREE(&scan->doubts);
	FP_VECTOR_FREE(&scan->steps);
	FP_VECTOR_FREE(&scan->tangled);
	FP_VECTOR_FREE(&scan->stacks);
	FP_VECTOR_FREE(&scan->groups);
	FP_VECTOR_FREE(&scan->links);
}

void fp_scan_run(struct fp_scan_state *scan)
{
	const struct fp_pool_source *source = object_source;
	int saved = errno;

	scan->since = FP_MAX(scan->since, fp_request_first_own());
	if (!scan->snapshot) {
		scan->leaks = fp_options.leaks;
		scan->show_leaks = fp_options.show_leaks;
	}
	scan->listed = classes_to_record(scan);

	if (source)
		source->lock();
	bool stopped = fp_threads_stop(scan->last || scan->snapshot);
	scan->totals.scan = stopped ? FP_SCAN_COMPLETE : FP_SCAN_PARTIAL;
	fp_census_take(scan, source);
	if (scan->unreached)
		classify(scan);
	if (scan->snapshot && !scan->failed)
		fp_growth_measure(scan);
	fp_threads_resume();
	if (source)
		source->unlock();

	if (scan->failed)
		scan->totals = (struct fp_scan_totals){ .scan = FP_SCAN_NONE };
	else if (!scan->only_counts)
		fp_leak_groups_record(scan);
	release(scan);
	errno = saved;
}

struct fp_scan_totals fp_leak_scan(uint64_t since, uintptr_t sp)
{
	struct fp_scan_state scan = { .since = since, .sp = sp };

	fp_scan_run(&scan);
	return scan.totals;
}

struct fp_scan_totals fp_leak_count(uintptr_t sp)
{
	struct fp_scan_state scan = { .sp = sp, .only_counts = true };

	fp_scan_run(&scan);
	return scan.totals;
}
