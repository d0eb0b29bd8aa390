#include "report/format/coverage.h"
#include "report/format/describe.h"
#include "report/text/words.h"

#include <inttypes.h>

struct tally {
	uint64_t errors, leaks, leaked_bytes; /* of the causes that gate */
	uint64_t paths;			      /* their findings */
	uint64_t advisory, baselined, suppressed;
	uint64_t system_bytes, system_blocks;
	uint64_t unlisted_bytes[FP_LEAK_COUNT];
};

static void count_listed(struct tally *tally, const struct fp_report_cause *cause)
{
	const struct fp_report_finding *finding = &cause->total;

	tally->paths += finding->gating ? cause->findings->len : 0;
	if (finding->baselined) {
		tally->baselined += cause->findings->len;
	} else if (!finding->gating) {
		tally->advisory++;
	} else if (finding->kind == FP_KIND_LEAK) {
		tally->leaks++;
		tally->leaked_bytes += finding->leak.bytes;
	} else {
		tally->errors++;
	}
}

static void count_hidden(struct tally *tally, const struct fp_report_finding *finding)
{
	if (finding->suppression) {
		tally->suppressed++;
	} else if (!finding->system) {
		tally->unlisted_bytes[finding->leak.leak_class] += finding->leak.bytes;
	} else if (finding->leak.leak_class <= FP_LEAK_INDIRECT) {
		tally->system_bytes += finding->leak.bytes;
		tally->system_blocks += finding->leak.blocks;
	}
}

static void append_verdict(GString *out, const struct fp_report *report, const struct tally *tally)
{
	if (report->verdict == FP_VERDICT_UNCHECKED)
		g_string_append(out, "not fully checked");
	else if (report->verdict == FP_VERDICT_CLEAN && tally->baselined)
		g_string_append(out, "no new findings");
	else if (report->verdict == FP_VERDICT_CLEAN)
		g_string_append(out,
				tally->advisory ? "no findings that fail the run" : "no findings");
	if (tally->errors)
		fp_append_count(out, tally->errors, "error");
	if (tally->errors && tally->leaks)
		g_string_append(out, ", ");
	if (tally->leaks) {
		fp_append_count(out, tally->leaks, "leak");
		g_string_append(out, " (");
		fp_append_count(out, tally->leaked_bytes, "byte");
		g_string_append_c(out, ')');
	}
	if (tally->paths > tally->errors + tally->leaks)
		g_string_append_printf(out, ", reached by %" PRIu64 " paths", tally->paths);
}

static void append_part(GString *out, uint64_t count, const char *what)
{
	if (count)
		g_string_append_printf(out, "; %" PRIu64 " %s", count, what);
}

static void append_others(GString *out, const struct fp_report *report, const struct tally *tally)
{
	append_part(out, tally->advisory, "listed for information");
	append_part(out, tally->baselined, "in the baseline");
	append_part(out, report->fixed->len, "fixed");
	append_part(out, tally->suppressed, "suppressed");
	/* Reachable bytes are not mentioned: nearly every correct program has some. */
	for (size_t i = 0; i < FP_LEAK_REACHABLE; i++) {
		if (!tally->unlisted_bytes[i])
			continue;
		g_string_append(out, "; ");
		fp_append_count(out, tally->unlisted_bytes[i], "byte");
		g_string_append_printf(out, " not listed (--show-leaks=%s)",
				       fp_leak_class_names[i]);
	}
	if (tally->system_blocks) {
		g_string_append(out, "; system programs lost ");
		fp_append_amount(out, tally->system_bytes, tally->system_blocks);
		g_string_append(out, " (--system-leaks)");
	}
}

static void append_processes(GString *out, const struct fp_report *report)
{
	uint64_t scans[FP_SCAN_COUNT] = { 0 };

	for (guint i = 0; i < report->processes->len; i++) {
		const struct fp_report_process *process = report->processes->pdata[i];

		/* A system program's forked child ends without a scan, and misses nothing by it. */
		if (!process->system || process->user_code || fp_process_died(process) ||
		    !process->ended)
			scans[process->leak_scan]++;
	}
	g_string_append(out, "; ");
	fp_append_count(out, report->processes->len, "process");
	if (scans[FP_SCAN_NONE])
		g_string_append_printf(out, ", %" PRIu64 " without a leak scan",
				       scans[FP_SCAN_NONE]);
	if (scans[FP_SCAN_PARTIAL])
		g_string_append_printf(out, ", %" PRIu64 " with a partial leak scan",
				       scans[FP_SCAN_PARTIAL]);
}

static bool ran_user_code(const struct fp_report *report)
{
	for (guint i = 0; i < report->processes->len; i++) {
		const struct fp_report_process *process = report->processes->pdata[i];

		if (!process->system || process->user_code)
			return true;
	}
	return false;
}

void fp_append_summary(GString *out, const struct fp_report *report)
{
	struct tally tally = { 0 };

	for (guint i = 0; i < report->causes->len; i++)
		count_listed(&tally, report->causes->pdata[i]);
	for (guint i = 0; i < report->hidden->len; i++)
		count_hidden(&tally, report->hidden->pdata[i]);
	append_verdict(out, report, &tally);
	append_others(out, report, &tally);
	if (report->processes->len && !ran_user_code(report))
		g_string_append(out, "; only system programs ran (--user=GLOB names yours)");
	append_processes(out, report);
	fp_append_coverage(out, report);
}
