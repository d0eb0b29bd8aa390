/* thorough.c - the reruns of --thorough that look for bad accesses.
 *
 * Where the first run has checked every access of the user's code, only system programs are left,
 * and one rerun checks those, if there were any. Otherwise every block is guarded, on each side in
 * turn.
 *
 * Exact alignment breaks some correct programs, and a broken program may hit a guard page by no
 * fault of its own. So a hit counts only if it comes from a run that was otherwise sound: either
 * that one, or one in which only the block's own allocation stack is treated so.
 */
#include "report/rerun/checks.h"
#include "report/rerun/evidence.h"
#include "report/text/progress.h"

#include <inttypes.h>
#include <stdio.h>

/* Each confirmation is a rerun. More hits than this mean that the layout broke the program. */
enum { MOST_CONFIRMATIONS = 8 };

#define ENDED_OTHERWISE "in a rerun that did not end as the first run did"

/* Tried in order, until the program runs correctly with one. */
static const struct alignment {
	uint8_t user, system;
	const char *coverage;
} alignments[] = {
	{ 1, 1, "with exact alignment" },
	{ 1, 8,
	  "with exact alignment for the user's own blocks only, as the program fails with it for "
	  "all" },
	{ 8, 8, "with 8-byte alignment, as the program fails with exact alignment" },
	{ 16, 16, "with 16-byte alignment, as the program fails with less" },
};

/* The first of the checks' reruns that was sound, and whether all others matched it. */
struct agreement {
	struct fp_outcome first;
	bool holds;
	bool stopped; /* a rerun failed to start or to end, so no more are made */
};

/* In a rerun, the library gives a focus to each access that a guard page caught, and to no other.
 */
static bool is_guard_hit(const struct fp_report_finding *finding)
{
	return finding->detected == FP_DETECTED_ACCESS && finding->focus;
}

static bool is_in_padding(const struct fp_report_finding *hit)
{
	return hit->kind == FP_KIND_OVERFLOW &&
	       (uint64_t)hit->block.offset < fp_align_up(hit->block.size, 16);
}

/* Would the first run have shown this too, were the layout not to blame? It has the same checked
 * calls, and fences in the padding: all that it misses there is a direct read. */
static bool is_caused_by_layout(const struct fp_series *series,
				const struct fp_report_finding *finding)
{
	if (finding->kind == FP_KIND_CRASH || finding->kind == FP_KIND_INVALID_FREE ||
	    finding->kind == FP_KIND_DOUBLE_FREE)
		return !fp_series_knows(series, finding);
	return is_in_padding(finding) &&
	       (!is_guard_hit(finding) || finding->access == FP_ACCESS_WRITE) &&
	       !fp_series_knows_block(series, finding);
}

static bool is_sound(const struct fp_series *series, const struct fp_rerun *rerun,
		     const FpEvidence *evidence)
{
	const GPtrArray *findings = evidence->report->findings;

	if (rerun->launch->timed_out || rerun->launch->wait_status != series->first_status)
		return false;
	for (guint i = 0; i < findings->len; i++)
		if (is_caused_by_layout(series, findings->pdata[i]))
			return false;
	return true;
}

/* --focus changes the alignment only for a hit in the padding. */
static bool is_confirmed(struct fp_series *series, const struct fp_report_finding *hit)
{
	struct fp_options options = fp_series_options(series);

	options.focus = hit->focus;
	g_autoptr(FpRerun) rerun = fp_rerun(series, &options, &(struct fp_rerun_config){ 0 });
	if (!rerun)
		return false;

	g_autoptr(FpEvidence) evidence = fp_evidence_new(series, rerun);
	const GPtrArray *findings = evidence->report->findings;
	for (guint i = 0; i < findings->len; i++) {
		const struct fp_report_finding *finding = findings->pdata[i];

		if (g_str_equal(finding->fingerprint, hit->fingerprint))
			return !is_in_padding(hit) || is_sound(series, rerun, evidence);
	}
	return false;
}

static void take_hits(struct fp_series *series, const FpEvidence *evidence, bool trusted)
{
	const GPtrArray *findings = evidence->report->findings;
	unsigned confirmations = 0;

	for (guint i = 0; i < findings->len; i++) {
		const struct fp_report_finding *hit = findings->pdata[i];

		if (!is_guard_hit(hit) || fp_series_knows(series, hit))
			continue;
		if (trusted ||
		    (confirmations++ < MOST_CONFIRMATIONS && is_confirmed(series, hit))) {
			g_autofree char *options = g_strconcat("--focus=", hit->focus, NULL);
			fp_series_adopt(series, hit, options);
		}
	}
}

static void note_coverage(struct fp_series *series, const FpEvidence *evidence, const char *side,
			  const char *how)
{
	const GPtrArray *processes = evidence->report->processes;
	uint64_t guarded = 0, blocks = 0;

	for (guint i = 0; i < processes->len; i++) {
		const struct fp_report_process *process = processes->pdata[i];

		guarded += process->guarded;
		blocks += process->allocations;
	}
	fp_report_note(series->report,
		       fp_report_printf(series->report,
					"--thorough guarded %" PRIu64 " of %" PRIu64 " blocks %s%s",
					guarded, blocks, side, how));
}

static bool has_user_stacks(const struct fp_rerun *rerun)
{
	g_autoptr(GArray) stacks = fp_rerun_stacks(rerun);

	for (guint i = 0; i < stacks->len; i++)
		if (g_array_index(stacks, struct fp_rerun_stack, i).user)
			return true;
	return false;
}

static struct fp_options options_to_guard(const struct fp_series *series, enum fp_guard_side side)
{
	struct fp_options options = fp_series_options(series);

	options.guard = FP_GUARD_ALL;
	options.guard_side = side;
	options.exact = side == FP_SIDE_AFTER;
	return options;
}

static struct agreement guard_ends(struct fp_series *series)
{
	const struct alignment *last = alignments + G_N_ELEMENTS(alignments) - 1;
	struct fp_options options = options_to_guard(series, FP_SIDE_AFTER);

	for (const struct alignment *tried = alignments;; tried++) {
		struct fp_rerun_config config = { .user_align = tried->user,
						  .system_align = tried->system };
		g_autoptr(FpRerun) rerun = fp_rerun(series, &options, &config);
		if (!rerun)
			return (struct agreement){ .stopped = true };

		g_autoptr(FpEvidence) evidence = fp_evidence_new(series, rerun);
		bool sound = is_sound(series, rerun, evidence);
		take_hits(series, evidence, sound || tried == last);
		if (tried == last && !fp_rerun_ended_in_time(series, rerun))
			return (struct agreement){ .stopped = true };
		if (sound || tried == last) {
			note_coverage(series, evidence, "at the end, ",
				      sound ? tried->coverage : ENDED_OTHERWISE);
			return (struct agreement){ .first = fp_rerun_outcome(rerun),
						   .holds = sound };
		}
		if (tried == alignments && !has_user_stacks(rerun))
			tried++;
	}
}

static bool has_all_accesses_checked(const struct fp_report_process *process)
{
	for (size_t i = 0; i < process->coverage_count; i++)
		if (process->coverage[i].cause && !process->coverage[i].system)
			return false;
	return process->coverage_count || (process->system && !process->user_code);
}

static bool accesses_were_checked(const struct fp_report *report)
{
	bool any = false;

	for (guint i = 0; i < report->processes->len; i++) {
		const struct fp_report_process *process = report->processes->pdata[i];

		if (!has_all_accesses_checked(process))
			return false;
		any |= process->coverage_count != 0;
	}
	return any;
}

static bool has_unchecked_programs(const struct fp_series *series)
{
	const GPtrArray *processes = series->report->processes;

	for (guint i = 0; i < processes->len && series->given->access != FP_CHECK_ALL; i++)
		if (((const struct fp_report_process *)processes->pdata[i])->system)
			return true;
	return false;
}

/* The first run's output went to the user, so there is nothing to compare with yet. */
static struct agreement run_plainly(struct fp_series *series)
{
	struct fp_options options = fp_options_to_fill(series);
	g_autoptr(FpRerun) rerun = fp_rerun(series, &options, &(struct fp_rerun_config){ 0 });

	if (!rerun || !fp_rerun_ended_in_time(series, rerun))
		return (struct agreement){ .stopped = true };
	return (struct agreement){ .first = fp_rerun_outcome(rerun), .holds = true };
}

static struct agreement check_all_modules(struct fp_series *series)
{
	struct fp_options options = fp_series_options(series);

	options.access = FP_CHECK_ALL;
	g_autoptr(FpRerun) rerun = fp_rerun(series, &options, &(struct fp_rerun_config){ 0 });
	if (!rerun)
		return (struct agreement){ .stopped = true };

	g_autoptr(FpEvidence) evidence = fp_evidence_new(series, rerun);
	const GPtrArray *findings = evidence->report->findings;
	for (guint i = 0; i < findings->len; i++) {
		const struct fp_report_finding *finding = findings->pdata[i];

		if (finding->detected == FP_DETECTED_ACCESS && finding->block.request &&
		    finding->kind != FP_KIND_UNINITIALIZED)
			fp_series_adopt(series, finding, "--access=all");
	}
	if (!fp_rerun_ended_in_time(series, rerun))
		return (struct agreement){ .stopped = true };
	fp_report_note(series->report,
		       fp_report_printf(series->report,
					"--thorough checked the accesses of system programs too%s",
					rerun->launch->wait_status == series->first_status
						? ""
						: ", " ENDED_OTHERWISE));
	return (struct agreement){ .first = fp_rerun_outcome(rerun), .holds = true };
}

/* Returns the rerun, whose outcome has been compared with the first; or NULL. */
static FpRerun *rerun_with_fill(struct fp_series *series, const struct fp_options *options,
				unsigned index, struct agreement *agreement)
{
	struct fp_rerun_config config = fp_config_to_fill(fp_other_fill(series, index));
	FpRerun *rerun = fp_rerun(series, options, &config);

	if (!rerun) {
		agreement->stopped = true;
		return NULL;
	}

	/* If the fill has made it hang, the search goes on to find the block. */
	struct fp_outcome outcome = fp_rerun_outcome(rerun);
	fp_rerun_ended_in_time(series, rerun);
	agreement->holds &= !fp_outcomes_differ(&agreement->first, &outcome);
	return rerun;
}

/* It has another fill as well, which spares a correct program one rerun. */
static void guard_starts(struct fp_series *series, struct agreement *agreement)
{
	struct fp_options options = options_to_guard(series, FP_SIDE_BEFORE);
	g_autoptr(FpRerun) rerun = rerun_with_fill(series, &options, 0, agreement);
	if (!rerun)
		return;

	g_autoptr(FpEvidence) evidence = fp_evidence_new(series, rerun);
	bool sound = is_sound(series, rerun, evidence);
	take_hits(series, evidence, sound);
	note_coverage(series, evidence, "at the start", sound ? "" : ", " ENDED_OTHERWISE);
}

/* A whole line, since a stage can take minutes and a CI log shows nothing else meanwhile. */
static void announce(const struct fp_series *series, const char *stage)
{
	fp_progress_clear();
	if (!series->given->quiet)
		fprintf(stderr, "fencepost: rerunning %s\n", stage);
}

void fp_check_thoroughly(struct fp_series *series)
{
	struct fp_options options = fp_options_to_fill(series);
	struct agreement agreement;
	unsigned fill = 0;

	if (!accesses_were_checked(series->report)) {
		announce(series, "with a guard after every block");
		agreement = guard_ends(series);
		if (!agreement.stopped) {
			announce(series, "with a guard before every block");
			guard_starts(series, &agreement);
			fill++;
		}
	} else if (has_unchecked_programs(series)) {
		announce(series, "with system programs checked too");
		agreement = check_all_modules(series);
	} else if (!fp_fills_need_no_search(series)) {
		announce(series, "to capture the output");
		agreement = run_plainly(series);
	} else {
		return;
	}
	if (agreement.stopped || fp_fills_need_no_search(series))
		return;

	for (; fill < FP_OTHER_FILLS && agreement.holds && !agreement.stopped; fill++) {
		announce(series, fill ? "with the last of the other fills" : "with another fill");
		G_GNUC_UNUSED g_autoptr(FpRerun) rerun =
			rerun_with_fill(series, &options, fill, &agreement);
	}
	if (!agreement.holds && !agreement.stopped) {
		announce(series, "to learn why the outcomes differ, which can take dozens of runs");
		fp_check_fills(series);
	}
}
