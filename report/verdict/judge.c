#include "report/verdict/judge.h"

#include "lib/options/gating.h"
#include "report/baseline/baseline.h"
#include "report/model/fold.h"
#include "report/suppress/suppress.h"
#include "report/verdict/cause.h"

#include <string.h>

struct fp_judge {
	const struct fp_options *options;
	struct fp_suppressions *suppressions;
	struct fp_baseline *baseline; /* or NULL */
};

struct fp_judge *fp_judge_new(const struct fp_options *options, GError **error)
{
	struct fp_judge *judge = g_new(struct fp_judge, 1);

	*judge = (struct fp_judge){
		.options = options,
		.suppressions = fp_suppressions_load(&options->suppressions, error),
	};
	if (judge->suppressions && options->baseline.count)
		judge->baseline = fp_baseline_load(&options->baseline, error);
	if (!judge->suppressions || (options->baseline.count && !judge->baseline))
		g_clear_pointer(&judge, fp_judge_free);
	return judge;
}

void fp_judge_free(struct fp_judge *judge)
{
	if (!judge)
		return;
	g_clear_pointer(&judge->suppressions, fp_suppressions_free);
	fp_baseline_free(judge->baseline);
	g_free(judge);
}

static struct fp_gating_facts facts_of(const struct fp_report_finding *finding)
{
	return (struct fp_gating_facts){ .kind = finding->kind,
					 .advisory = finding->advisory,
					 .leak_class = finding->leak.leak_class,
					 .holds_blocks = finding->leak.held_blocks != 0,
					 .growth = finding->leak.growth,
					 .system = finding->system };
}

bool fp_judge_wants(const struct fp_options *options, const struct fp_report_finding *finding)
{
	return fp_gating_lists(options, facts_of(finding));
}

/* A leak from a JSON report stays as it was judged there, unless --leaks now says otherwise. */
static bool keeps_judgement(const struct fp_options *options,
			    const struct fp_report_finding *finding)
{
	return finding->judged && options->leaks == fp_option_defaults.leaks;
}

static bool gates(const struct fp_options *options, const struct fp_report_finding *finding)
{
	return !finding->baselined && (fp_gating_gates(options, facts_of(finding)) ||
				       (finding->kind == FP_KIND_LEAK && !finding->advisory &&
					keeps_judgement(options, finding) && finding->gating));
}

/* Gating findings come first, errors before leaks. Errors stay in the order in which they
 * happened, since one may cause the next; the sort is stable. */
static gint compare_findings(gconstpointer left, gconstpointer right)
{
	const struct fp_report_finding *a = *(struct fp_report_finding *const *)left;
	const struct fp_report_finding *b = *(struct fp_report_finding *const *)right;

	if (a->gating != b->gating)
		return b->gating - a->gating;
	if (a->baselined != b->baselined)
		return a->baselined - b->baselined;
	if (a->kind != FP_KIND_LEAK || b->kind != FP_KIND_LEAK)
		return (a->kind == FP_KIND_LEAK) - (b->kind == FP_KIND_LEAK);
	return (a->leak.bytes < b->leak.bytes) - (a->leak.bytes > b->leak.bytes);
}

static void group_by_cause(struct fp_report *report)
{
	fp_find_causes(report);
	/* A cause starts with its total, so it sorts as a finding does. */
	g_ptr_array_sort(report->causes, compare_findings);
	for (guint i = 0; i < report->causes->len; i++) {
		const struct fp_report_cause *cause = report->causes->pdata[i];

		for (guint j = 0; j < cause->findings->len; j++)
			((struct fp_report_finding *)cause->findings->pdata[j])->cause = i + 1;
	}
}

/* What the processes of one program came to. */
enum { SOME_SCANNED = 1, SOME_UNSCANNED = 2 };

/* Those bits for each program that ran, by its file name. */
static GHashTable *list_programs(const struct fp_report *report)
{
	GHashTable *programs = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < report->processes->len; i++) {
		const struct fp_report_process *process = report->processes->pdata[i];
		char *name = basename(fp_process_program(process));
		unsigned bits = GPOINTER_TO_UINT(g_hash_table_lookup(programs, name));
		bool scanned = process->leak_scan == FP_SCAN_COMPLETE && !fp_process_died(process);

		bits |= scanned ? SOME_SCANNED : SOME_UNSCANNED;
		g_hash_table_insert(programs, name, GUINT_TO_POINTER(bits));
	}
	return programs;
}

/* Would this run have shown a finding of the baseline, were it still there? One of its programs
 * must have run to the end; for a leak, every process of them. */
static bool was_looked_for(const struct fp_report_finding *finding, GHashTable *programs,
			   const struct fp_options *options)
{
	bool needs_translation = finding->detected == FP_DETECTED_ACCESS && finding->access_size;
	unsigned bits = 0;

	if (!fp_judge_wants(options, finding) || (finding->use && !options->unset) ||
	    (needs_translation && options->access == FP_CHECK_NONE))
		return false;
	for (const char *const *name = finding->programs; *name; name++)
		bits |= GPOINTER_TO_UINT(g_hash_table_lookup(programs, *name));
	return finding->kind == FP_KIND_LEAK ? bits == SOME_SCANNED : bits & SOME_SCANNED;
}

static void compare_with_baseline(struct fp_report *report, const struct fp_judge *judge)
{
	g_autoptr(GPtrArray) missing = fp_baseline_compare(judge->baseline, report);
	g_autoptr(GHashTable) programs = list_programs(report);

	g_ptr_array_set_size(report->fixed, 0);
	for (guint i = 0; i < missing->len; i++) {
		struct fp_report_finding *finding = missing->pdata[i];
		const char **names = fp_finding_programs(finding);

		finding->programs = fp_report_copy(
			report, names, (g_strv_length((char **)names) + 1) * sizeof(*names));
		g_free((void *)names);
		if (was_looked_for(finding, programs, judge->options))
			g_ptr_array_add(report->fixed, finding);
	}
}

static bool lacks_reachable_blocks(const struct fp_report *report, const struct fp_options *options)
{
	for (guint i = 0; i < report->processes->len; i++) {
		const struct fp_report_process *process = report->processes->pdata[i];

		if (process->leak_blocks[FP_LEAK_REACHABLE] && !process->reachable_listed &&
		    (!process->system || options->system_leaks))
			return true;
	}
	return false;
}

/* Why the report cannot answer what the options ask, or NULL. */
static const char *find_gap(const struct fp_report *report, const struct fp_options *options)
{
	if (report->processes->len == 0 && report->unchecked->len == 0)
		return "no process was checked";
	if (options->leaks & 1U << FP_LEAK_REACHABLE && lacks_reachable_blocks(report, options))
		return "reachable blocks were only counted; run the program with "
		       "--show-leaks=reachable to judge them";
	return NULL;
}

static void add_deaths(struct fp_report *report)
{
	g_autoptr(GHashTable) deaths = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < report->processes->len; i++) {
		const struct fp_report_process *process = report->processes->pdata[i];

		if (!process->launched || !fp_process_died(process))
			continue;

		const char *death = fp_process_death(report, process);

		g_hash_table_add(deaths, (gpointer)death);
		fp_report_add_reason(report, "%s", death);
	}
	report->deaths = g_hash_table_size(deaths);
}

void fp_report_judge(struct fp_report *report, struct fp_judge *judge)
{
	const struct fp_options *options = judge->options;
	bool any_gates = false;

	/* Drop the suppressions that merged JSON reports listed, or the same file would count
	 * twice. */
	if (options->suppressions.count)
		g_array_set_size(report->suppressions, 0);
	fp_suppressions_apply(judge->suppressions, report);
	fp_suppressions_apply_own(report);
	fp_fold_by_fingerprint(report);
	if (judge->baseline)
		compare_with_baseline(report, judge);

	g_autoptr(GPtrArray) all = report->findings;

	report->findings = g_ptr_array_new();
	for (guint i = 0; i < all->len; i++) {
		struct fp_report_finding *finding = all->pdata[i];
		bool listed = !finding->suppression && (fp_judge_wants(options, finding) ||
							keeps_judgement(options, finding));

		finding->cause = 0;
		finding->gating = listed && gates(options, finding);
		any_gates |= finding->gating;
		g_ptr_array_add(listed ? report->findings : report->hidden, finding);
	}
	g_ptr_array_sort(report->findings, compare_findings);
	group_by_cause(report);

	const char *gap = find_gap(report, options);

	if (gap)
		fp_report_add_reason(report, "%s", gap);
	add_deaths(report);
	if (any_gates)
		report->verdict = FP_VERDICT_FINDINGS;
	else
		report->verdict = report->unchecked->len ? FP_VERDICT_UNCHECKED : FP_VERDICT_CLEAN;
}
