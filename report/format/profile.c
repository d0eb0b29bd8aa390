#include "report/format/profile.h"

#include "report/format/frames.h"
#include "report/model/profile.h"
#include "report/text/safe.h"
#include "report/text/words.h"

#include <string.h>

/* A site is shown only if it has a LEAST_SHARE-th of the whole. */
enum {
	SITES_SHOWN = 5,
	LEAST_SHARE = 1000,
	CALLERS_SHOWN = 2,
	OTHERS_SHOWN = 4,
	CHART_COLUMNS = 60
};

/* The stacks that share their marked line. */
struct site {
	const struct fp_report_stack *heaviest;
	const struct fp_report_frame *frame; /* in heaviest */
	struct fp_amount amount;
	uint64_t weight;
	bool several;
};

static gint compare_sites(gconstpointer left, gconstpointer right)
{
	const struct site *a = *(struct site *const *)left, *b = *(struct site *const *)right;

	return (a->weight < b->weight) - (a->weight > b->weight);
}

/* Heaviest first. */
static GPtrArray *find_sites(const struct fp_report_ranking *ranking, enum fp_ranking which)
{
	GPtrArray *sites = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) by_line = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < ranking->count; i++) {
		const struct fp_report_share *share = &ranking->shares[i];
		const struct fp_report_frame *frame = fp_finding_location(
			&(struct fp_report_finding){ .stacks[FP_ROLE_ALLOC] = share->alloc });
		if (!frame)
			continue;

		gpointer line = GSIZE_TO_POINTER(fp_line_key(frame));
		struct site *site = g_hash_table_lookup(by_line, line);
		if (!site) {
			site = g_new(struct site, 1);
			*site = (struct site){ .heaviest = share->alloc, .frame = frame };
			g_hash_table_insert(by_line, line, site);
			g_ptr_array_add(sites, site);
		} else {
			site->several = true;
		}
		site->amount.bytes += share->amount.bytes;
		site->amount.blocks += share->amount.blocks;
		site->weight = fp_ranking_weight(which, site->amount);
	}
	g_ptr_array_sort(sites, compare_sites);
	return sites;
}

static void append_site(GString *out, const struct site *site, uint64_t total, bool color)
{
	size_t callers = site->heaviest->depth - 1 - (size_t)(site->frame - site->heaviest->frames);
	size_t depth = 1 + MIN(callers, CALLERS_SHOWN);
	struct fp_report_stack *part = g_malloc(sizeof(*part) + depth * sizeof(*part->frames));

	g_string_append_printf(out, "  %.1f%%, ",
			       100.0 * (double)site->weight / (double)MAX(total, 1));
	fp_append_amount(out, site->amount.bytes, site->amount.blocks);
	g_string_append(out, site->several ? ", by several paths; most allocated at:\n"
					   : ", allocated at:\n");
	part->depth = depth;
	memcpy(part->frames, site->frame, depth * sizeof(*part->frames));
	fp_append_stack(out, part, part->frames, NULL, color);
	g_free(part);
}

/* Each column is as high as the most bytes that were live in its part of the run. */
static void append_chart(GString *out, const struct fp_report_profile *profile)
{
	static const char *const bars[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	const struct fp_report_point *peak = fp_profile_peak(profile);
	if (!peak)
		return;

	const struct fp_report_point *point = profile->timeline,
				     *last = point + profile->points - 1;
	g_string_append(out, "  0 s ");
	for (int column = 1; column <= CHART_COLUMNS; column++) {
		uint64_t highest = point->bytes;

		while (point < last && point[1].seconds <= last->seconds * column / CHART_COLUMNS) {
			point++;
			highest = MAX(highest, point->bytes);
		}
		g_string_append(out, bars[highest / (peak->bytes / G_N_ELEMENTS(bars) + 1)]);
	}
	g_string_append_printf(out, " %.3f s, with the peak at %.3f s\n", last->seconds,
			       peak->seconds);
}

static void append_heading(GString *out, const struct fp_report_process *process,
			   enum fp_ranking which)
{
	static const char *const headings[] = { [FP_RANKING_LIVE] = "live now",
						[FP_RANKING_PEAK] = "peak",
						[FP_RANKING_ALLOCATIONS] = "allocated in all" };
	struct fp_amount total = process->profile->rankings[which].total;

	g_string_append_printf(out, "%s: ", headings[which]);
	fp_append_amount(out, total.bytes, total.blocks);
	g_string_append(out, ", in ");
	fp_append_path(out, fp_process_program(process));
	g_string_append_printf(out, " (pid %d)\n", process->pid);
}

static void append_ranking(GString *out, const struct fp_report_process *process,
			   enum fp_ranking which, bool color)
{
	const struct fp_report_ranking *ranking = &process->profile->rankings[which];
	g_autoptr(GPtrArray) sites = find_sites(ranking, which);
	uint64_t total = fp_ranking_weight(which, ranking->total);

	append_heading(out, process, which);
	if (which == FP_RANKING_PEAK)
		append_chart(out, process->profile);
	for (guint i = 0; i < MIN(sites->len, SITES_SHOWN); i++) {
		const struct site *site = sites->pdata[i];

		if (site->weight >= total / LEAST_SHARE)
			append_site(out, site, total, color);
	}
	g_string_append_c(out, '\n');
}

void fp_append_profiles(GString *out, const char *prefix, const struct fp_report *report,
			const struct fp_options *options, bool color)
{
	g_autoptr(GPtrArray) profiled = fp_report_profiled(report);
	const struct fp_report_process *first = profiled->len ? profiled->pdata[0] : NULL;

	if (options->profile && !(first && first->profile->rankings[FP_RANKING_PEAK].present))
		g_string_append_printf(out,
				       "%sno profile was recorded: a process must start with "
				       "--profile, allocate, and not get SIGKILL\n",
				       prefix);
	for (enum fp_ranking which = 0; first && which < FP_RANKING_COUNT; which++) {
		if (!first->profile->rankings[which].present)
			continue;
		g_string_append(out, prefix);
		append_ranking(out, first, which, color);
	}
	for (guint i = 1; first && i < MIN(profiled->len, 1 + OTHERS_SHOWN); i++) {
		const struct fp_report_process *process = profiled->pdata[i];

		if (process->system != first->system ||
		    !process->profile->rankings[FP_RANKING_PEAK].present)
			continue;
		g_string_append_printf(out, "%sanother ", prefix);
		append_heading(out, process, FP_RANKING_PEAK);
	}
}
