/* github.c - workflow commands that GitHub Actions shows as annotations. */
#include "report/format/causes.h"
#include "report/format/checkout.h"
#include "report/format/format.h"
#include "report/format/markup.h"
#include "report/text/safe.h"

#include <string.h>

#define MESSAGE_RESERVED "%\n"
#define PROPERTY_RESERVED "%\n:,"

static void append_escaped(GString *out, const char *safe, const char *reserved)
{
	while (*safe) {
		size_t plain = strcspn(safe, reserved);

		g_string_append_len(out, safe, (gssize)plain);
		safe += plain;
		if (*safe)
			g_string_append_printf(out, "%%%02X", (unsigned char)*safe++);
	}
}

static void append_place(GString *out, struct fp_checkout *checkout,
			 const struct fp_report_frame *frame)
{
	if (!frame || !frame->file)
		return;

	g_autofree char *path = fp_safe(fp_checkout_path(checkout, frame));

	g_string_append(out, "file=");
	append_escaped(out, path, PROPERTY_RESERVED);
	g_string_append_printf(out, ",line=%u,", MAX(frame->line, 1));
	if (frame->column)
		g_string_append_printf(out, "col=%u,", frame->column);
}

static void append_cause(GString *out, struct fp_checkout *checkout,
			 const struct fp_report_cause *cause)
{
	const struct fp_report_finding *finding = &cause->total;
	g_autoptr(GString) text = g_string_new(NULL);

	fp_append_cause(text, cause, false);
	g_string_append(out, finding->gating ? "::error " : "::warning ");
	append_place(out, checkout, fp_checkout_location(checkout, finding));
	g_string_append_printf(out, "title=fencepost%%3A %s::", fp_kind_names[finding->kind]);
	append_escaped(out, g_strchomp(text->str), MESSAGE_RESERVED);
	g_string_append_c(out, '\n');
}

static void append_each(GString *out, const char *command, const GPtrArray *texts)
{
	for (guint i = 0; i < texts->len; i++) {
		g_autofree char *safe = fp_safe(texts->pdata[i]);

		g_string_append(out, command);
		append_escaped(out, safe, MESSAGE_RESERVED);
		g_string_append_c(out, '\n');
	}
}

bool fp_write_github(FILE *out, const struct fp_report *report,
		     G_GNUC_UNUSED const struct fp_options *options)
{
	struct fp_checkout *checkout = fp_checkout_new(report);
	/* A command counts only at the start of a line, and the program may have left one open. */
	g_autoptr(GString) text = g_string_new(
		report->findings->len + report->unchecked->len + report->notes->len > 0 ? "\n"
											: "");

	/* First, because GitHub shows only ten errors of a step. */
	append_each(text, "::error title=fencepost%3A unchecked::", report->unchecked);
	append_each(text, "::notice title=fencepost::", report->notes);
	fp_flush(out, text);
	for (guint i = 0; i < report->causes->len; i++) {
		const struct fp_report_cause *cause = report->causes->pdata[i];

		if (!cause->total.baselined)
			append_cause(text, checkout, cause);
		fp_flush(out, text);
	}
	fp_checkout_free(checkout);
	return true;
}
