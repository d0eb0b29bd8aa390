#include "tests/e2e/twins.h"

#include "lib/base/sigset.h"

enum { SKIPPED = 77 };

const struct run *assert_as_native(const char *victim, const char *options)
{
	const struct run *native = RUN(.victim = victim, .mode = RUN_NATIVE);
	if (native->status == SKIPPED)
		skip();

	const struct run *run = run_victim(victim, options);
	assert_string_equal(run->out, native->out);
	assert_status(run, native->status);
	assert_int_equal(run->signal, native->signal);
	assert_string_equal(json_text_at(run->json, "verdict"),
			    fp_signals_have(FP_CRASH_SIGNALS, native->signal) ? "unchecked"
									      : "clean");
	/* Otherwise the victim's own checks have failed. */
	assert_true(native->status == 0 || native->signal);
	return run;
}

void check_twins(void **state)
{
	const struct twins *row = *state;
	const struct run *clean = assert_as_native(row->victim, row->options);

	if (!row->kind)
		return;
	assert_int_equal(count_findings(clean, row->kind), 0);

	const struct run *run = run_victim(format_text("%s bug", row->victim), row->options);
	const json_t *finding = assert_finding(run, row->kind);
	size_t found = count_findings(run, row->kind);

	assert_status(run, row->advisory ? 0 : STATUS_FINDINGS);
	if (!clean->signal)
		assert_contains(run->out, "done");
	assert_int_equal(json_array_size(json_at(run->json, "findings")), found);
	if (!row->repeated)
		assert_int_equal(found, 1);
	if (row->at)
		assert_stack_at(run, finding, strcmp(row->kind, "leak") ? "error" : "alloc",
				row->at);
}

static gint compare_lines(gconstpointer a, gconstpointer b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *sorted_calls(const char *calls)
{
	g_autoptr(GRegex) variant = g_regex_new("__(isoc99_)?|_chk|64", 0, 0, NULL);
	g_autofree char *plain = g_regex_replace_literal(variant, calls, -1, 0, "", 0, NULL);
	g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);

	qsort(lines, g_strv_length(lines), sizeof(*lines), compare_lines);
	return keep_for_case(g_strjoinv("\n", lines), g_free);
}
