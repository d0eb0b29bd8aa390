/* A baseline excuses the bugs that it has, through edits and rebuilds, and no others. */
#include "tests/support/harness.h"

#define PROGRAM(top, body)                                        \
	"#include <stdlib.h>\nvoid *volatile p;\n" top            \
	"static void take(int size)\n{\n\tp = malloc(size);\n}\n" \
	"int main(void)\n{\n" body "\tp = NULL;\n\treturn 0;\n}\n"
#define FIRST "\tp = malloc(8);\n"
#define SECOND "\tp = malloc(4 + 4);\n"
#define PLAIN "gcc -g -o t t.c"

static const struct edit {
	const char *name, *before, *after, *build;
	int gating, fixed;
} edits[] = {
	{ "moved lines, other indentation and optimisation", PROGRAM("", FIRST SECOND),
	  PROGRAM("\n\nint x;\n", "\tp = NULL;\n  p = malloc( 8 );\n\n" SECOND), PLAIN " -O2", 0,
	  0 },
	{ "sources gone", PROGRAM("", FIRST), PROGRAM("\n", "\n" FIRST), PLAIN " && rm t.c", 0, 0 },
	{ "a second leak", PROGRAM("", FIRST), PROGRAM("", SECOND FIRST), PLAIN, 1, 0 },
	{ "a second, equal line", PROGRAM("", FIRST), PROGRAM("", FIRST FIRST), PLAIN, 1, 0 },
	{ "a second leak, sources gone", PROGRAM("", FIRST), PROGRAM("", FIRST FIRST),
	  PLAIN " && rm t.c", 1, 0 },
	{ "a second leak on the line", PROGRAM("", "p = malloc(8); p = 0;\n"),
	  PROGRAM("", "p = malloc(8); p = malloc(8);\n"), PLAIN, 2, 1 },
	{ "a second caller", PROGRAM("", "take(8);\n"), PROGRAM("", "take(8);\ntake(8);\n"), PLAIN,
	  1, 0 },
	{ "one fixed, one new", PROGRAM("", FIRST), PROGRAM("", SECOND), PLAIN, 1, 1 },
	{ "fixed", PROGRAM("", FIRST SECOND), PROGRAM("", SECOND), PLAIN, 0, 1 },
};

static void check_edit(void **state)
{
	const struct edit *row = *state;

	require_program("gcc");
	write_scratch("t.c", row->before);
	assert_status(run_shell("mkdir old && mv t.c old && cd old && " PLAIN
				" && fencepost --json=../baseline.json ./t"),
		      STATUS_FINDINGS);
	write_scratch("t.c", row->after);
	assert_status(run_shell("%s", row->build), 0);

	const struct run *run = RUN(.command = "./t", .options = "--baseline=baseline.json");

	assert_status(run, row->gating ? STATUS_FINDINGS : 0);
	assert_int_equal(count_findings(run, NULL), row->gating);
	assert_int_equal(json_array_size(json_at(run->json, "fixed")), row->fixed);
	if (row->fixed)
		assert_contains(run->err, "fixed since the baseline: leak: 8 bytes", "old/t.c:");
}

static const char *fingerprint_after(const char *command)
{
	assert_status(run_shell("%s", command), 0);
	return json_text_at(assert_finding(RUN(.command = "./t"), "leak"), "fingerprint");
}

static void touching_the_source_keeps_the_fingerprint(void **state G_GNUC_UNUSED)
{
	require_program("gcc");
	write_scratch("t.c", PROGRAM("", FIRST));

	const char *built = fingerprint_after(PLAIN);

	assert_string_equal(fingerprint_after("touch -d tomorrow t.c"), built);
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(
		touching_the_source_keeps_the_fingerprint) };

	return RUN_TABLE(edits, check_edit) + cmocka_run_group_tests(tests, NULL, NULL);
}
