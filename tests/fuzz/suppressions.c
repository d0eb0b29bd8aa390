/* The input is a suppression file, and its lines are the names in a stack. */
#include "report/suppress/entry.h"
#include "report/suppress/suppress.h"
#include "tests/fuzz/fuzz.h"

enum { DEPTH = 6 };

static struct fp_report *report_from(const char *text, enum fp_kind kind)
{
	g_auto(GStrv) names = g_strsplit_set(text, ":\n", DEPTH);
	struct fp_report *report = fp_report_new();
	struct fp_report_frame frames[DEPTH] = { { .entry = true } };
	struct fp_report_finding finding = { .kind = kind };

	for (size_t i = 0; names[i]; i++) {
		frames[i].module = frames[i].file = fp_report_string(report, names[i]);
		frames[i].function = frames[i].symbol = i % 3 == 2 ? NULL : frames[i].module;
	}
	finding.stacks[FP_ROLE_ALLOC] = fp_report_stack(report, frames, g_strv_length(names));
	fp_report_add_finding(report, &finding, NULL);
	return report;
}

/* Whether text is well formed and suppresses the report's finding. */
static bool suppresses(const char *text, size_t size, struct fp_report *report)
{
	struct fp_report_finding *finding = report->findings->pdata[0];
	struct fp_suppressions *set = fp_suppressions_new();
	g_autoptr(GError) error = NULL;

	finding->suppression = NULL;
	if (fp_suppressions_parse(set, "file", text, size, &error))
		fp_suppressions_apply(set, report);
	else
		g_assert(g_str_has_prefix(error->message, "file:"));
	fp_suppressions_free(set);
	return finding->suppression != NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	struct fp_report *report = report_from(text, size % 2 ? FP_KIND_LEAK : FP_KIND_OVERFLOW);
	g_autofree char *generated = NULL;
	size_t generated_size = 0;
	FILE *out = open_memstream(&generated, &generated_size);

	suppresses((const char *)data, size, report);
	fp_suppressions_generate(out, report);
	fclose(out);
	g_assert(suppresses(generated, generated_size, report));
	fp_report_free(report);
	return 0;
}
