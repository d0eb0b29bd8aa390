#include "report/format/causes.h"
#include "report/format/describe.h"
#include "report/format/format.h"
#include "report/format/frames.h"
#include "report/format/markup.h"
#include "report/format/profile.h"
#include "report/text/safe.h"
#include "report/text/words.h"

#include <stdlib.h>
#include <unistd.h>

#define PREFIX "fencepost: "
/* The limit for each file, since those that distributions ship have hundreds of unused entries. */
#define MAX_UNUSED_NAMED 10
/* A report of more lines has scrolled out of sight, so an index of its first entries follows. */
#define LONG_REPORT 60
#define MAX_INDEXED 20

static bool wants_color(FILE *out, enum fp_color when)
{
	const char *refusal = getenv("NO_COLOR");

	if (when != FP_COLOR_AUTO)
		return when == FP_COLOR_ALWAYS;
	return !(refusal && *refusal) && g_strcmp0(getenv("TERM"), "dumb") != 0 &&
	       isatty(fileno(out));
}

/* One bug that had many paths is named once. */
static void append_fixed(GString *text, const GPtrArray *fixed)
{
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < fixed->len; i++) {
		const struct fp_report_finding *finding = fixed->pdata[i];
		const struct fp_report_frame *location = fp_finding_location(finding);

		if (location && !g_hash_table_add(named, GSIZE_TO_POINTER(fp_line_key(location) +
									  finding->kind)))
			continue;
		g_string_append(text, PREFIX "fixed since the baseline: ");
		fp_append_title(text, finding);
		if (location) {
			g_string_append(text, ", in ");
			fp_append_frame(text, location);
		}
		g_string_append_c(text, '\n');
	}
}

/* One line for the file of the suppression at first. Returns where the next file's start. */
static guint append_unused(GString *text, const GArray *suppressions, guint first)
{
	const char *file = g_array_index(suppressions, struct fp_report_suppression, first).file;
	g_autoptr(GString) names = g_string_new(NULL);
	guint unused = 0, next;

	for (next = first; next < suppressions->len; next++) {
		const struct fp_report_suppression *entry =
			&g_array_index(suppressions, struct fp_report_suppression, next);

		if (entry->file != file)
			break;
		if (entry->uses || ++unused > MAX_UNUSED_NAMED)
			continue;
		g_string_append(names, unused > 1 ? ", " : ": ");
		fp_append_safe(names, entry->name);
		g_string_append_printf(names, " (line %u)", entry->line);
	}
	if (unused) {
		g_string_append(text, PREFIX);
		fp_append_count(text, unused, "unused suppression");
		g_string_append(text, " in ");
		fp_append_safe(text, file);
		g_string_append_printf(text, "%s%s\n", names->str,
				       unused > MAX_UNUSED_NAMED ? ", ... (--json lists all)" : "");
	}
	return next;
}

static void append_lines(GString *text, const GPtrArray *lines)
{
	for (guint i = 0; i < lines->len; i++) {
		g_string_append(text, PREFIX);
		fp_append_safe(text, lines->pdata[i]);
		g_string_append_c(text, '\n');
	}
}

static void append_index(GString *text, const GPtrArray *causes, guint count)
{
	g_string_append_printf(text, PREFIX "index of the %u entries above:\n", count);
	for (guint i = 0; i < MIN(count, MAX_INDEXED); i++) {
		g_string_append(text, "  ");
		fp_append_cause_briefly(text, causes->pdata[i]);
		g_string_append_c(text, '\n');
	}
	if (count > MAX_INDEXED)
		g_string_append_printf(text, "  ... and %u more\n", count - MAX_INDEXED);
	g_string_append_c(text, '\n');
}

static void write_entries(FILE *out, const GPtrArray *causes, bool color)
{
	g_autoptr(GString) text = g_string_new(NULL);
	size_t lines = 0;
	guint count = 0;

	for (; count < causes->len; count++) {
		const struct fp_report_cause *cause = causes->pdata[count];

		/* Known findings come last. They are only counted, or they would hide a new one. */
		if (cause->total.baselined)
			break;
		g_string_append(text, PREFIX);
		fp_append_cause(text, cause, color);
		g_string_append_c(text, '\n');
		for (size_t i = 0; i < text->len; i++)
			lines += text->str[i] == '\n';
		fp_flush(out, text);
	}
	if (lines > LONG_REPORT && count > 1)
		append_index(text, causes, count);
	fp_flush(out, text);
}

bool fp_write_text(FILE *out, const struct fp_report *report, const struct fp_options *options)
{
	g_autoptr(GString) text = g_string_new(NULL);
	bool color = wants_color(out, options->color);
	bool clean = report->verdict == FP_VERDICT_CLEAN;

	write_entries(out, report->causes, color);
	if (options->quiet && report->verdict != FP_VERDICT_FINDINGS &&
	    report->unchecked->len == report->deaths)
		return true;
	if (!options->quiet) {
		fp_append_profiles(text, PREFIX, report, options, color);
		append_fixed(text, report->fixed);
		for (guint i = 0; i < report->suppressions->len;)
			i = append_unused(text, report->suppressions, i);
	}
	append_lines(text, report->notes);
	append_lines(text, report->unchecked);
	g_string_append(text, PREFIX);
	fp_append_style(text, clean ? FP_STYLE_GOOD : FP_STYLE_BAD, color);
	fp_append_summary(text, report);
	fp_append_style(text, FP_STYLE_PLAIN, color);
	g_string_append_c(text, '\n');
	fp_flush(out, text);
	return true;
}
