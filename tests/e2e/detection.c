/* detection.c - every bug of the detection suite is found at its line, and no twin is accused. */
#include "tests/support/detection.h"

static bool names_the_bug(const json_t *finding, const struct detection *row)
{
	bool has_no_instruction = strcmp(row->kind, "leak") == 0 || *row->options;

	return strcmp(json_text_at(finding, "kind"), row->kind) == 0 &&
	       json_is_true(json_at(finding, "gating")) &&
	       stack_is_at(finding, has_no_instruction ? "alloc" : "error", row->name);
}

static void expect_bug(const struct detection *row, const char *arguments)
{
	const struct run *run =
		run_victim(format_text("%s %s", row->victim, arguments), row->options);
	const json_t *findings = json_at(run->json, "findings");

	assert_status(run, STATUS_FINDINGS);
	for (size_t i = 0; i < json_array_size(findings); i++)
		if (names_the_bug(json_array_get(findings, i), row))
			return;
	fail_run(run, "expected a gating %s at the line marked @%s", row->kind, row->name);
}

static void finds_the_bug_when_warm(void **state)
{
	expect_bug(*state, "bug warm");
}

static void tells_the_twins_apart(void **state)
{
	const struct detection *row = *state;
	const struct run *run = run_victim(format_text("%s clean", row->victim), row->options);

	assert_clean(run);
	if (json_array_size(json_at(run->json, "findings")) > 0)
		fail_run(run, "expected no finding at all");
	expect_bug(row, "bug");
}

int main(void)
{
	g_autoptr(GArray) plain = new_detections();
	g_autoptr(GArray) optimized = new_detections();

	list_detections(plain, "detection/c");
	list_detections(plain, "detection/cxx");
	list_detections(optimized, "detection/c-O2");
	list_detections(optimized, "detection/cxx-O2");

	int failed = run_table_on_both_backends("plain", plain->data, plain->len,
						sizeof(struct detection), tells_the_twins_apart);

	failed += run_table("optimized", optimized->data, optimized->len, sizeof(struct detection),
			    tells_the_twins_apart);
	failed += run_table("warm", optimized->data, optimized->len, sizeof(struct detection),
			    finds_the_bug_when_warm);
	return failed > 0;
}
