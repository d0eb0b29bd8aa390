#include "report/model/profile.h"

const char *const fp_ranking_names[] = { "live", "peak", "allocations" };

struct fp_report_profile *fp_process_profile(struct fp_report *report,
					     struct fp_report_process *process)
{
	if (!process->profile)
		process->profile = fp_report_copy(report, &(struct fp_report_profile){ 0 },
						  sizeof(*process->profile));
	return process->profile;
}

static uint64_t peak_of(const struct fp_report_process *process)
{
	return process->usage ? process->usage->peak_bytes : 0;
}

gint fp_compare_by_peak(gconstpointer left, gconstpointer right)
{
	const struct fp_report_process *a = *(struct fp_report_process *const *)left;
	const struct fp_report_process *b = *(struct fp_report_process *const *)right;

	if (a->system != b->system)
		return a->system - b->system;
	return (peak_of(a) < peak_of(b)) - (peak_of(a) > peak_of(b));
}

GPtrArray *fp_report_profiled(const struct fp_report *report)
{
	GPtrArray *profiled = g_ptr_array_new();

	for (guint i = 0; i < report->processes->len; i++) {
		struct fp_report_process *process = report->processes->pdata[i];

		if (process->profile)
			g_ptr_array_add(profiled, process);
	}
	g_ptr_array_sort(profiled, fp_compare_by_peak);
	return profiled;
}

const struct fp_report_point *fp_profile_peak(const struct fp_report_profile *profile)
{
	const struct fp_report_point *peak = NULL;

	for (size_t i = 0; i < profile->points; i++)
		if (!peak || profile->timeline[i].bytes > peak->bytes)
			peak = &profile->timeline[i];
	return peak;
}
