#include "report/format/coverage.h"

#include "report/format/frames.h"
#include "report/text/words.h"

#include <inttypes.h>

/* The summary is one line. */
#define MAX_MODULES_NAMED 3

/* Processes mostly run the same functions, so a sum over them would
 * count those many times; the largest count is taken. */
GArray *fp_merge_coverage(const struct fp_report *report)
{
	GArray *modules = g_array_new(false, false, sizeof(struct fp_report_coverage));
	g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL); /* path to index plus one */

	for (guint i = 0; i < report->processes->len; i++) {
		const struct fp_report_process *process = report->processes->pdata[i];

		for (size_t j = 0; j < process->coverage_count; j++) {
			const struct fp_report_coverage *seen = &process->coverage[j];
			guint index = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, seen->module));

			if (!index) {
				index = g_array_append_val(modules, *seen)->len;
				g_hash_table_insert(indexes, (gpointer)seen->module,
						    GUINT_TO_POINTER(index));
			}

			struct fp_report_coverage *merged =
				&g_array_index(modules, struct fp_report_coverage, index - 1);

			merged->translated = MAX(merged->translated, seen->translated);
			merged->native = MAX(merged->native, seen->native);
			if (!merged->cause)
				merged->cause = seen->cause;
		}
	}
	return modules;
}

static void append_guarded(GString *out, const struct fp_report *report)
{
	uint64_t allocations = 0, guarded = 0, refused = 0;
	bool counted = false;

	for (guint i = 0; i < report->processes->len; i++) {
		const struct fp_report_process *process = report->processes->pdata[i];

		allocations += process->allocations;
		guarded += process->guarded;
		refused += process->usage ? process->usage->guards_refused : 0;
		counted |= process->allocations || process->leak_scan != FP_SCAN_NONE;
	}
	/* A process that is killed leaves no count. */
	if (!counted)
		return;
	g_string_append_printf(out, "; %" PRIu64 " of ", guarded);
	fp_append_count(out, allocations, "block");
	g_string_append(out, " guarded");
	if (refused)
		g_string_append_printf(out, ", %" PRIu64 " only fenced because a limit was near",
				       refused);
}

static void append_gap(GString *out, const struct fp_report_coverage *module)
{
	g_string_append(out, "; accesses not checked in ");
	if (module->native) {
		fp_append_count(out, module->native, "function");
		g_string_append(out, " of ");
	} else if (module->translated) {
		g_string_append(out, "part of ");
	}
	fp_append_path(out, module->module);
	g_string_append_printf(out, " (%s)", fp_obstacle_descriptions[module->cause]);
}

void fp_append_coverage(GString *out, const struct fp_report *report)
{
	g_autoptr(GArray) modules = fp_merge_coverage(report);
	g_autoptr(GString) gaps = g_string_new(NULL);
	uint64_t translated = 0, native = 0;
	unsigned incomplete = 0;

	for (guint i = 0; i < modules->len; i++) {
		const struct fp_report_coverage *module =
			&g_array_index(modules, struct fp_report_coverage, i);

		translated += module->translated;
		native += module->native;
		if (!module->system && (module->native || module->cause) &&
		    ++incomplete <= MAX_MODULES_NAMED)
			append_gap(gaps, module);
	}
	if (translated) {
		g_string_append(out, "; accesses checked in ");
		if (native)
			g_string_append_printf(out, "%" PRIu64 " of ", translated);
		fp_append_count(out, translated + native, "function");
	} else {
		append_guarded(out, report);
	}
	g_string_append(out, gaps->str);
	if (incomplete > MAX_MODULES_NAMED) {
		g_string_append(out, ", nor fully in ");
		fp_append_count(out, incomplete - MAX_MODULES_NAMED, "more module");
		g_string_append(out, " (--json lists all)");
	}
}
