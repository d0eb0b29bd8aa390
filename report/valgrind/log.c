/* log.c - the text report in Memcheck's wording, for the tools and scripts that parse it. */
#include "report/valgrind/log.h"

#include "report/format/describe.h"
#include "report/format/markup.h"
#include "report/format/memcheck.h"
#include "report/suppress/suppress.h"
#include "report/text/safe.h"

#include <inttypes.h>
#include <string.h>

/* The row of the leak summary after those of the classes. */
#define SUPPRESSED FP_LEAK_COUNT

struct log {
	FILE *out;
	GString *line; /* the one being built */
	const struct fp_report_process *first;
	char prefix[sizeof("==-2147483648== ")];
};

static void speak_for(struct log *log, const struct fp_report_process *process)
{
	g_snprintf(log->prefix, sizeof(log->prefix), "==%d== ", process->pid);
}

static void end_line(struct log *log)
{
	fputs(log->prefix, log->out);
	g_string_append_c(log->line, '\n');
	fp_flush(log->out, log->line);
}

/* Ends the line with our own words, then a program's bytes if there are any. */
static void say(struct log *log, const char *words, const char *bytes)
{
	g_string_append(log->line, words);
	fp_append_safe(log->line, bytes);
	end_line(log);
}

static void append_count(struct log *log, uint64_t count, const char *words)
{
	fp_memcheck_append_number(log->line, count);
	g_string_append(log->line, words);
}

static void write_stack(struct log *log, const struct fp_report_stack *stack)
{
	for (size_t i = 0; stack && i < stack->depth; i++) {
		const struct fp_report_frame *frame = &stack->frames[i];

		g_string_printf(log->line, "   %s 0x%" PRIX64 ": ", i == 0 ? "at" : "by",
				frame->offset);
		fp_append_safe(log->line, frame->function ? frame->function : "???");
		if (frame->file) {
			g_string_append(log->line, " (");
			fp_append_safe(log->line, basename(frame->file));
			g_string_append_printf(log->line, ":%u)", frame->line);
		} else if (frame->module) {
			g_string_append(log->line, " (in ");
			fp_append_safe(log->line, frame->module);
			g_string_append_c(log->line, ')');
		}
		end_line(log);
	}
}

/* The first line of the finding is built already. */
static void write_finding(struct log *log, const struct fp_report_finding *finding)
{
	const struct fp_report_process *process =
		finding->processes->len > 0 ? finding->processes->pdata[0] : log->first;
	enum fp_stack_role first = fp_memcheck_first_role(finding);

	speak_for(log, process);
	end_line(log);
	write_stack(log, finding->stacks[first]);
	if (finding->kind != FP_KIND_LEAK) {
		g_string_append_c(log->line, ' ');
		fp_append_title(log->line, finding);
		end_line(log);
	}
	for (enum fp_stack_role role = 0; role < FP_ROLE_COUNT; role++) {
		if (role == first || !finding->stacks[role])
			continue;
		g_string_append_c(log->line, ' ');
		fp_memcheck_append_heading(log->line, finding, role);
		end_line(log);
		write_stack(log, finding->stacks[role]);
	}
	if (process != log->first) {
		g_string_append(log->line, " Command: ");
		fp_append_command(log->line, process->argv);
		end_line(log);
	}
	g_string_append(log->line, " To learn more: ");
	if (fp_append_rerun(log->line, finding))
		end_line(log);
	g_string_truncate(log->line, 0);
	end_line(log);
	speak_for(log, log->first);
}

struct totals {
	uint64_t bytes[SUPPRESSED + 1], blocks[SUPPRESSED + 1];
	uint64_t errors, error_contexts, suppressed, suppressed_contexts;
};

static void add_totals(struct totals *totals, const GPtrArray *findings)
{
	for (guint i = 0; i < findings->len; i++) {
		const struct fp_report_finding *finding = findings->pdata[i];
		const struct fp_report_leak *leak = &finding->leak;
		bool known = finding->suppression || finding->baselined;
		bool excused = known || (finding->system && !finding->gating);
		size_t own_row = excused ? SUPPRESSED : leak->leak_class;
		size_t held_row = excused ? SUPPRESSED : FP_LEAK_INDIRECT;

		totals->bytes[own_row] += leak->bytes - leak->held_bytes;
		totals->blocks[own_row] += leak->blocks - leak->held_blocks;
		totals->bytes[held_row] += leak->held_bytes;
		totals->blocks[held_row] += leak->held_blocks;
		totals->errors += finding->gating ? finding->count : 0;
		totals->error_contexts += finding->gating;
		totals->suppressed += known ? finding->count : 0;
		totals->suppressed_contexts += known;
	}
}

static uint64_t sum(const uint64_t rows[SUPPRESSED + 1])
{
	uint64_t total = 0;

	for (size_t row = 0; row <= SUPPRESSED; row++)
		total += rows[row];
	return total;
}

/* usage is that of the run's only process, or NULL. */
static void write_heap_summary(struct log *log, const struct totals *totals,
			       const struct fp_usage *usage)
{
	uint64_t blocks = sum(totals->blocks);

	say(log, "HEAP SUMMARY:", NULL);
	g_string_append(log->line, "    in use at exit: ");
	append_count(log, sum(totals->bytes), " bytes in ");
	append_count(log, blocks, " blocks");
	end_line(log);
	if (usage) {
		g_string_append(log->line, "  total heap usage: ");
		append_count(log, usage->total_blocks, " allocs, ");
		append_count(log, usage->total_blocks - MIN(blocks, usage->total_blocks),
			     " frees, ");
		append_count(log, usage->total_bytes, " bytes allocated");
		end_line(log);
	}
	end_line(log);
}

static void write_leak_summary(struct log *log, const struct totals *totals)
{
	if (sum(totals->blocks) == 0) {
		say(log, "All heap blocks were freed -- no leaks are possible", NULL);
		end_line(log);
	}
	say(log, "LEAK SUMMARY:", NULL);
	for (size_t row = 0; row <= SUPPRESSED; row++) {
		g_string_printf(log->line,
				"%18s: ", row == SUPPRESSED ? "suppressed" : fp_leak_fates[row]);
		append_count(log, totals->bytes[row], " bytes in ");
		append_count(log, totals->blocks[row], " blocks");
		end_line(log);
	}
	end_line(log);
}

/* Leaks of a class that is not listed may have no findings, but their processes counted them.
 * Returns whether any process was scanned. */
static bool add_unlisted(struct totals *totals, const struct fp_report *report, unsigned listed)
{
	struct totals counted = { 0 };
	bool scanned = false;

	for (guint i = 0; i < report->processes->len; i++) {
		const struct fp_report_process *process = report->processes->pdata[i];

		scanned |= process->leak_scan != FP_SCAN_NONE;
		for (size_t row = 0; row < FP_LEAK_COUNT && !process->system; row++) {
			counted.bytes[row] += process->leak_bytes[row];
			counted.blocks[row] += process->leak_blocks[row];
		}
	}
	/* Indirectly lost blocks are listed with the block that holds them. */
	if (listed & 1U << FP_LEAK_DEFINITE)
		listed |= 1U << FP_LEAK_INDIRECT;
	for (size_t row = 0; row < FP_LEAK_COUNT; row++) {
		if (!(listed & 1U << row)) {
			totals->bytes[row] = counted.bytes[row];
			totals->blocks[row] = counted.blocks[row];
		}
	}
	return scanned;
}

static void write_summaries(struct log *log, const struct fp_report *report, unsigned listed)
{
	/* Scripts look for "0 errors" and "lost: 0 bytes", which an unchecked run must not say. */
	struct totals totals = { .errors = report->unchecked->len,
				 .error_contexts = report->unchecked->len };

	add_totals(&totals, report->findings);
	add_totals(&totals, report->hidden);
	if (add_unlisted(&totals, report, listed) && report->verdict != FP_VERDICT_UNCHECKED) {
		write_heap_summary(log, &totals,
				   report->processes->len == 1 ? log->first->usage : NULL);
		write_leak_summary(log, &totals);
	}
	for (guint i = 0; i < report->notes->len; i++)
		say(log, "", report->notes->pdata[i]);
	g_string_printf(log->line,
			"ERROR SUMMARY: %" PRIu64 " errors from %" PRIu64
			" contexts (suppressed: %" PRIu64 " from %" PRIu64 ")",
			totals.errors, totals.error_contexts, totals.suppressed,
			totals.suppressed_contexts);
	end_line(log);
}

static void write_used(struct log *log, const GArray *suppressions)
{
	g_snprintf(log->prefix, sizeof(log->prefix), "--%d-- ", log->first->pid);
	for (guint i = 0; i < suppressions->len; i++) {
		const struct fp_report_suppression *row =
			&g_array_index(suppressions, struct fp_report_suppression, i);

		if (row->uses == 0)
			continue;
		g_string_printf(log->line, "used_suppression: %6" PRIu64 " ", row->uses);
		fp_append_safe(log->line, row->name);
		g_string_append_c(log->line, ' ');
		fp_append_safe(log->line, row->file);
		g_string_append_printf(log->line, ":%u", row->line);
		end_line(log);
	}
	speak_for(log, log->first);
}

void fp_valgrind_write_log(FILE *out, const struct fp_report *report,
			   const struct fp_options *options, const struct fp_valgrind_style *style)
{
	g_autoptr(GString) line = g_string_new(NULL);
	struct log log = { .out = out, .line = line, .first = fp_memcheck_process(report) };
	struct fp_memcheck_list list = fp_memcheck_list(report);

	/* Projects fail a run whose log has any line that starts as ours do. */
	bool silent = style->quiet && report->verdict == FP_VERDICT_CLEAN;

	speak_for(&log, log.first);
	if (!style->quiet) {
		say(&log, PACKAGE_STRING ", a memory error detector, in the wording of Memcheck",
		    NULL);
		g_string_append(line, "Command: ");
		fp_append_command(line, log.first->argv);
		end_line(&log);
		end_line(&log);
	}
	if (style->ignored && !silent)
		say(&log, "fencepost cannot honour ", style->ignored);
	for (guint i = 0; i < list.errors->len && !silent; i++) {
		fp_memcheck_append_error(line, list.errors->pdata[i]);
		write_finding(&log, list.errors->pdata[i]);
	}
	for (guint i = 0; i < list.leaks->len; i++) {
		fp_memcheck_append_leak(line, &list, i);
		write_finding(&log, list.leaks->pdata[i]);
	}
	if (options->inline_suppressions)
		fp_suppressions_generate(out, report);
	for (guint i = 0; i < report->unchecked->len; i++)
		say(&log, "Not checked: ", report->unchecked->pdata[i]);
	if (style->list_used)
		write_used(&log, report->suppressions);
	if (!style->quiet)
		write_summaries(&log, report, options->show_leaks);
	fp_memcheck_list_clear(&list);
}
