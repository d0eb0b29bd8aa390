#include "report/rerun/evidence.h"

FpEvidence *fp_evidence_new(const struct fp_series *series, const struct fp_rerun *rerun)
{
	FpEvidence *evidence = g_new(FpEvidence, 1);

	evidence->report = fp_report_new();
	evidence->reader = fp_reader_new(evidence->report, series->given);
	fp_reader_add_file(evidence->reader, rerun->launch->records);
	return evidence;
}

void fp_evidence_free(FpEvidence *evidence)
{
	fp_reader_free(evidence->reader);
	fp_report_free(evidence->report);
	g_free(evidence);
}

static const struct fp_report_stack *copy_stack(struct fp_report *report,
						const struct fp_report_stack *stack)
{
	if (!stack)
		return NULL;

	g_autofree struct fp_report_frame *frames =
		g_memdup2(stack->frames, stack->depth * sizeof(*frames));
	for (struct fp_report_frame *frame = frames; frame < frames + stack->depth; frame++) {
		frame->function = fp_report_string(report, frame->function);
		frame->symbol = fp_report_string(report, frame->symbol);
		frame->file = fp_report_string(report, frame->file);
		frame->module = fp_report_string(report, frame->module);
		frame->source = fp_report_string(report, frame->source);
	}
	return fp_report_stack(report, frames, stack->depth);
}

static struct fp_report_finding copy_finding(struct fp_report *report,
					     const struct fp_report_finding *finding)
{
	struct fp_report_finding copy = *finding;
	size_t links = finding->leak.chain_length;
	struct fp_report_link *chain =
		fp_report_copy(report, finding->leak.chain, links * sizeof(*chain));

	copy.message = fp_report_string(report, finding->message);
	copy.fingerprint = fp_report_string(report, finding->fingerprint);
	copy.block.data = fp_report_string(report, finding->block.data);
	copy.focus = NULL;
	for (size_t role = 0; role < FP_ROLE_COUNT; role++)
		copy.stacks[role] = copy_stack(report, finding->stacks[role]);
	for (size_t i = 0; i < links; i++) {
		chain[i].name = fp_report_string(report, chain[i].name);
		chain[i].alloc = copy_stack(report, chain[i].alloc);
	}
	copy.leak.chain = chain;
	return copy;
}

bool fp_series_knows(const struct fp_series *series, const struct fp_report_finding *finding)
{
	const GPtrArray *findings = series->report->findings;
	const char *fingerprint = fp_report_string(series->report, finding->fingerprint);
	/* A crash's fingerprint depends on whether it gates. */
	const struct fp_report_stack *crash =
		finding->kind == FP_KIND_CRASH
			? copy_stack(series->report, finding->stacks[FP_ROLE_ERROR])
			: NULL;

	for (guint i = 0; i < findings->len; i++) {
		const struct fp_report_finding *known = findings->pdata[i];

		if (crash && known->kind == FP_KIND_CRASH && known->stacks[FP_ROLE_ERROR] == crash)
			return true;
		if (known->fingerprint == fingerprint && known->kind == finding->kind &&
		    known->leak.leak_class == finding->leak.leak_class)
			return true;
	}
	return false;
}

static bool knows_block(const struct fp_series *series, const struct fp_report_finding *finding,
			bool only_decisions)
{
	const GPtrArray *findings = series->report->findings;
	const struct fp_report_stack *alloc =
		copy_stack(series->report, finding->stacks[FP_ROLE_ALLOC]);

	for (guint i = 0; i < findings->len; i++) {
		const struct fp_report_finding *known = findings->pdata[i];

		if (known->kind == finding->kind && known->stacks[FP_ROLE_ALLOC] == alloc &&
		    (!only_decisions || fp_is_unset_decision(known)))
			return true;
	}
	return false;
}

bool fp_series_knows_block(const struct fp_series *series, const struct fp_report_finding *finding)
{
	return knows_block(series, finding, false);
}

bool fp_series_knows_decision(const struct fp_series *series,
			      const struct fp_report_finding *finding)
{
	return knows_block(series, finding, true);
}

/* The process of the first run that had the same command, or else its first. */
static struct fp_report_process *counterpart(const struct fp_report *report,
					     const struct fp_report_finding *finding)
{
	const struct fp_report_process *seen_in = finding->processes->pdata[0];

	for (guint i = 0; i < report->processes->len; i++) {
		struct fp_report_process *process = report->processes->pdata[i];

		if (g_strv_equal(process->argv, seen_in->argv))
			return process;
	}
	return report->processes->pdata[0];
}

static void drop_late_damage(struct fp_report *report, const struct fp_report_finding *access)
{
	for (guint i = report->findings->len; i-- > 0;) {
		const struct fp_report_finding *late = report->findings->pdata[i];

		if (late->focus && late->kind == access->kind &&
		    late->stacks[FP_ROLE_ALLOC] == access->stacks[FP_ROLE_ALLOC])
			g_ptr_array_remove_index(report->findings, i);
	}
}

void fp_series_adopt(struct fp_series *series, const struct fp_report_finding *finding,
		     const char *options)
{
	struct fp_report *report = series->report;

	if (fp_series_knows(series, finding))
		return;

	struct fp_report_finding copy = copy_finding(report, finding);
	copy.rerun = fp_report_string(report, options);
	if (copy.detected == FP_DETECTED_ACCESS && copy.access == FP_ACCESS_WRITE)
		drop_late_damage(report, &copy);
	fp_report_add_finding(report, &copy, counterpart(report, finding));
}
