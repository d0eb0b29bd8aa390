/* failures.c - --fail-each: one failed allocation in each rerun.
 *
 * Of a stack that allocates again and again, the last allocation fails too: only then is there
 * something to lose, such as the old block of a realloc.
 */
#include "report/rerun/checks.h"
#include "report/rerun/evidence.h"
#include "report/text/progress.h"

#include <inttypes.h>

struct tally {
	unsigned ended, timed_out, missed;
};

/* Returns struct fp_rerun_config. */
static GArray *plan(const struct fp_rerun *reference)
{
	g_autoptr(GArray) stacks = fp_rerun_stacks(reference);
	GArray *planned = g_array_new(false, false, sizeof(struct fp_rerun_config));

	for (guint i = 0; i < stacks->len; i++) {
		const struct fp_rerun_stack *stack =
			&g_array_index(stacks, struct fp_rerun_stack, i);
		struct fp_rerun_config config = { .subject = stack->hash,
						  .blocks = 1,
						  .fail = true };

		if (!stack->user)
			continue;
		g_array_append_val(planned, config);
		config.blocks = stack->blocks;
		if (config.blocks > 1)
			g_array_append_val(planned, config);
	}
	return planned;
}

/* Takes only the findings that are new to evidence: it starts with those of the run in which no
 * allocation failed, and those are not the result of a failure. */
static void examine(struct fp_series *series, FpEvidence *evidence, const struct fp_rerun *rerun,
		    struct tally *tally)
{
	const GPtrArray *findings = evidence->report->findings;
	guint known = findings->len;

	tally->ended++;
	tally->timed_out += rerun->launch->timed_out;
	tally->missed += !rerun->shared->failed_request;
	if (!rerun->shared->failed_request || fp_launch_interruption())
		return;

	g_autofree char *options =
		g_strdup_printf("--fail-alloc=%" PRIu64, rerun->shared->failed_request);
	fp_reader_add_file(evidence->reader, rerun->launch->records);
	for (guint i = known; i < findings->len; i++) {
		const struct fp_report_finding *finding = findings->pdata[i];

		if (!finding->advisory)
			fp_series_adopt(series, finding, options);
	}
}

static void note_coverage(struct fp_report *report, const struct tally *tally)
{
	g_autoptr(GString) note = g_string_new(NULL);
	unsigned failed = tally->ended - tally->missed;

	g_string_printf(note, "--fail-each failed %u allocation%s in turn", failed,
			failed == 1 ? "" : "s");
	if (tally->missed)
		g_string_append_printf(note, "; %u more did not recur", tally->missed);
	if (tally->timed_out)
		g_string_append_printf(note, "; %u reruns ran out of time", tally->timed_out);
	fp_report_note(report, fp_report_string(report, note->str));
}

void fp_check_failures(struct fp_series *series)
{
	struct fp_options options = fp_series_options(series);
	g_autoptr(FpRerun) reference = fp_rerun(series, &options, &(struct fp_rerun_config){ 0 });
	if (!reference || !fp_rerun_ended_in_time(series, reference))
		return;

	g_autoptr(FpEvidence) evidence = fp_evidence_new(series, reference);
	g_autoptr(GArray) planned = plan(reference);
	struct tally tally = { 0 };

	for (guint started = 0;;) {
		while (started < planned->len && started - tally.ended < MAX(options.jobs, 1) &&
		       fp_rerun_start(series, &options,
				      &g_array_index(planned, struct fp_rerun_config, started)))
			started++;

		g_autoptr(FpRerun) rerun = fp_rerun_wait();
		if (!rerun)
			break;
		examine(series, evidence, rerun, &tally);
		fp_progress_show("--fail-each: rerun", tally.ended, planned->len);
	}
	note_coverage(series->report, &tally);
}
