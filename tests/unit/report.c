/* The parts of report/ that need no run: safe text, names, judging and the JSON reader. */
#include "report/format/describe.h"
#include "report/json/read.h"
#include "report/symbols/names.h"
#include "report/text/safe.h"
#include "report/verdict/judge.h"
#include "tests/support/harness.h"

#define HEAD "{\"format\": \"fencepost-report\", \"version\": 1,\n"
#define PROCESS \
	"\"processes\": [{\"pid\": 7, \"argv\": [\"./t\", \"a b\"], \"cwd\": \"/no where\"}]"
#define KIND(kind) "\"fingerprint\": \"0\", \"kind\": \"" kind "\""
#define REPORT(findings) HEAD PROCESS ",\n\"findings\": [" findings "]}"

static struct fp_report *new_report(void)
{
	return keep_for_case(fp_report_new(), (GDestroyNotify)fp_report_free);
}

static const struct text {
	const char *name, *raw, *safe;
} texts[] = {
	{ "plain", "a<b> \xc3\xa9", "a<b> \xc3\xa9" },
	{ "controls", "\033[m\n\x7f\xc2\x9b", "\\x1b[m\\x0a\\x7f\\xc2\\x9b" },
	{ "invalid", "\xff\xed\xa0\x80\xc3", "\\xff\\xed\\xa0\\x80\\xc3" },
	{ "separator and non-character", "\xe2\x80\xa8\xef\xbf\xbf",
	  "\\xe2\\x80\\xa8\\xef\\xbf\\xbf" },
	{ "shell", "it's $HOME `x` \\n *", "it's $HOME `x` \\n *" },
	{ "quote and control", "'\\\ta", "'\\\\x09a" },
	{ "empty", "", "" },
};

static void check_text(void **state)
{
	const struct text *row = *state;
	g_autofree char *safe = fp_safe(row->raw);
	g_autoptr(GString) script = g_string_new("printf '[%s]' ");

	assert_string_equal(safe, row->safe);
	require_program("bash");
	fp_append_word(script, row->raw);
	write_scratch("script", script->str);
	assert_status(run_shell("bash script >out"), 0);
	assert_string_equal(read_scratch("out"), format_text("[%s]", row->raw));
}

static const struct name {
	const char *symbol, *demangled;
} names[] = {
	{ "parse.constprop.0.isra.0", "parse" },
	{ "memcpy@@GLIBC_2.14", "memcpy" },
	{ "_ZN4shop4fillEi.cold", "shop::fill(int)" },
	{ "_ZN4shop4fill17h0123456789abcdefE", "shop::fill" },
	{ "_RNvCs1234_4shop4fill", "shop::fill" },
};

static void check_name(void **state)
{
	const struct name *row = *state;

	assert_string_equal(fp_name_demangled(new_report(), row->symbol), row->demangled);
}

enum outcome { HIDDEN, LISTED, GATES };

#define LEAK(...)                                 \
	{                                         \
		.kind = FP_KIND_LEAK, __VA_ARGS__ \
	}

static const struct judgement {
	const char *name, *options;
	struct fp_report_finding finding;
	enum outcome outcome;
} judgements[] = {
	{ "error", "--leaks=none", { .kind = FP_KIND_OVERLAP }, GATES },
	{ "advisory", "", { .kind = FP_KIND_UNINITIALIZED, .advisory = true }, LISTED },
	{ "crash", "", { .kind = FP_KIND_CRASH, .advisory = true }, LISTED },
	{ "provoked crash", "", { .kind = FP_KIND_CRASH }, GATES },
	{ "possible", "", LEAK(.leak.leak_class = FP_LEAK_POSSIBLE), HIDDEN },
	{ "possible, shown", "--show-leaks=all", LEAK(.leak.leak_class = FP_LEAK_POSSIBLE),
	  LISTED },
	{ "possible, gating", "--leaks=possible", LEAK(.leak.leak_class = FP_LEAK_POSSIBLE),
	  GATES },
	{ "holder of indirect", "--leaks=indirect", LEAK(.leak = { .blocks = 2, .held_blocks = 1 }),
	  GATES },
	{ "holder of nothing", "--leaks=indirect", LEAK(.leak.blocks = 1), LISTED },
	{ "system", "--show-leaks=all", LEAK(.system = true), HIDDEN },
	{ "system, gating", "--system-leaks", LEAK(.system = true), GATES },
	{ "growth", "--leaks=all", LEAK(.leak.growth = true), LISTED },
};

static void check_judgement(void **state)
{
	const struct judgement *row = *state;
	struct fp_options options = fp_option_defaults;
	struct fp_report *report = new_report();

	assert_true(fp_options_parse(&options, row->options, &(struct fp_option_error){ 0 }));
	fp_report_add_finding(report, &row->finding, fp_report_add_process(report));
	fp_report_judge(report,
			keep_for_case(fp_judge_new(&options, NULL), (GDestroyNotify)fp_judge_free));
	assert_int_equal(report->findings->len, row->outcome != HIDDEN);
	assert_int_equal(report->hidden->len, row->outcome == HIDDEN);
	assert_int_equal(report->verdict,
			 row->outcome == GATES ? FP_VERDICT_FINDINGS : FP_VERDICT_CLEAN);
}

static const struct document {
	const char *name, *text, *error;
} documents[] = {
	{ "as Windows saves it", "\xef\xbb\xbf\r\n" REPORT("{\r\n" KIND("overlap") "}") "\r\n",
	  NULL },
	{ "later members, any order",
	  "{\"findings\": [{\"new\": [{}], " KIND(
		  "overlap") ", \"block\": null, \"pids\": [7]}],"
			     "\"new\": 1.5, " PROCESS
			     ", \"version\": 1, \"format\": \"fencepost-report\"}",
	  NULL },
	{ "empty", "", "r:1: the file is empty" },
	{ "another format", "{\"version\": \"2.1.0\"}", "r:1: this is not a JSON report" },
	{ "later version", "{\"format\": \"fencepost-report\",\n\"version\": 2}",
	  "r:2: a file of version 2" },
	{ "no findings member", HEAD PROCESS "}", "r:1: a report needs" },
	{ "cut short", HEAD "\"findings\": [", "r:2: the file ends too early" },
	{ "two reports", REPORT("") "\n" REPORT(""), "r:4: more text follows" },
	{ "stray comma", REPORT("{" KIND("crash") "},\n"), "r:4: expected an object" },
	{ "bad string", REPORT("{\"kind\":\n\"\\q\"}"), "r:4: invalid escape" },
	{ "unknown kind", REPORT("\n{\"kind\": \"leek\"}"), "r:4: unknown kind \"leek\"" },
	{ "no kind", REPORT("{}"), "r:3: this object lacks \"kind\"" },
	{ "wrong type", REPORT("{\"count\": \"2\"}"),
	  "r:3: expected a whole number after \"count\"" },
	{ "whole real", REPORT("{" KIND("crash") ", \"count\": 2.0}"), NULL },
	{ "fraction", REPORT("{\"count\": 2.5}"), "r:3: expected a whole number" },
	{ "negative", REPORT("{\"count\": -2}"), "r:3: -2 is out of range for \"count\"" },
	{ "bare leak", REPORT("{" KIND("leak") "}"), "r:3: a finding has a \"leak\" member" },
};

static void check_document(void **state)
{
	const struct document *row = *state;
	struct fp_report *report = new_report();
	g_autoptr(GError) error = NULL;

	write_scratch("r", row->text);
	assert_int_equal(fp_json_read(report, scratch_path("r"), &error), !row->error);
	if (row->error)
		assert_contains(error->message, row->error);
	else
		assert_int_equal(report->findings->len, 1);
}

static void no_part_of_a_report_reads(void **state G_GNUC_UNUSED)
{
	static const char whole[] =
		REPORT("{" KIND("crash") ", \"stacks\": {\"error\": "
					 "[{\"line\": 1}, {\"source\": \"\\\"}\"}]}}");

	for (int length = 0; length < (int)sizeof(whole); length++) {
		g_autoptr(GError) error = NULL;
		const char *path = scratch_path("r");

		assert_true(g_file_set_contents_full(path, whole, length, G_FILE_SET_CONTENTS_NONE,
						     0600, NULL));
		assert_int_equal(fp_json_read(new_report(), path, &error), whole[length] == '\0');
	}
}

static void rerun_lines_are_quoted(void **state G_GNUC_UNUSED)
{
	struct fp_report *report = new_report();
	g_autoptr(GString) line = g_string_new(NULL);

	write_scratch("r", REPORT("{" KIND("overflow") ", \"pids\": [7], \"focus\": \"1;\", "
						       "\"rerun_options\": \"--exact $(x)\"}"));
	assert_true(fp_json_read(report, scratch_path("r"), NULL));
	assert_true(fp_append_rerun(line, report->findings->pdata[0]));
	assert_string_equal(line->str,
			    "cd '/no where' && fencepost --exact '$(x)' --focus='1;' -- ./t 'a b'");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(no_part_of_a_report_reads),
		harness_test(rerun_lines_are_quoted),
	};

	return RUN_TABLE(texts, check_text) + RUN_TABLE(names, check_name) +
	       RUN_TABLE(judgements, check_judgement) + RUN_TABLE(documents, check_document) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
