/* A baseline excuses the bugs that it has, through edits and rebuilds, and no others. */
#include "tests/support/harness.h"

#include <string.h>

#define PROGRAM(top, body)                                        \
	"#include <stdlib.h>\nvoid *volatile p;\n" top            \
	"static void take(int size)\n{\n\tp = malloc(size);\n}\n" \
	"int main(void)\n{\n" body "\tp = NULL;\n\treturn 0;\n}\n"
#define FIRST "\tp = malloc(8);\n"
#define SECOND "\tp = malloc(4 + 4);\n"
#define PLAIN "gcc -g -o t t.c"

#define KNOWN                                                                        \
	"#define CALLED __attribute__((noinline)) void\n"                            \
	"CALLED known(void)\n{\n\tp = malloc(64);\n\tp = NULL;\n}\n"                 \
	"CALLED test_old(void)\n{\n\tfor (int i = 0; i < N; i++)\n\t\tknown();\n}\n" \
	"CALLED test_new(void)\n{\n\tknown();\n}\n"
#define TIMES(n) PROGRAM("#define N " #n "\n" KNOWN, "test_old();\n")
#define PAST_END(statement) PROGRAM("", "char *c = malloc(8);\n" statement "\nfree(c);\n")
#define TAIL_CALLS                                                                         \
	PROGRAM("__attribute__((noinline)) void drop(void *q)\n{\n\tfree(q);\n}\n"         \
		"__attribute__((noinline)) void *get(int n)\n{\n\treturn malloc(n);\n}\n", \
		"p = get(8);\ndrop(p);\ndrop(p);\np = get(9);\n")

static const struct edit {
	const char *name, *before, *after, *build;
	int gating, fixed;
	const char *first_build; /* PLAIN if NULL */
	const char *report, *command;
} edits[] = {
	{ "moved lines, other indentation and optimisation", PROGRAM("", FIRST SECOND),
	  PROGRAM("\n\nint x;\n", "\tp = NULL;\n  p = malloc( 8 );\n\n" SECOND), PLAIN " -O2",
	  .gating = 0, .fixed = 0 },
	{ "sources gone", PROGRAM("", FIRST), PROGRAM("\n", "\n" FIRST), PLAIN " && rm t.c",
	  .gating = 0, .fixed = 0 },
	{ "a second leak", PROGRAM("", FIRST), PROGRAM("", SECOND FIRST), PLAIN, .gating = 1,
	  .fixed = 0 },
	{ "a second, equal line", PROGRAM("", FIRST), PROGRAM("", FIRST FIRST), PLAIN, .gating = 1,
	  .fixed = 0 },
	{ "a second leak, sources gone", PROGRAM("", FIRST), PROGRAM("", FIRST FIRST),
	  PLAIN " && rm t.c", .gating = 1, .fixed = 0 },
	{ "a moved read, sources gone", PAST_END("p = c + c[8];"), PAST_END("\np = c + c[8];"),
	  PLAIN " && rm t.c", .gating = 0, .fixed = 0 },
	{ "a read and then a write, sources gone", PAST_END("p = c + c[8];"),
	  PAST_END("\nc[8] = 0;"), PLAIN " && rm t.c", .gating = 1, .fixed = 1 },
	{ "a second leak on the line", PROGRAM("", "p = malloc(8); p = 0;\n"),
	  PROGRAM("", "p = malloc(8); p = malloc(8);\n"), PLAIN, .gating = 2, .fixed = 1 },
	{ "a second caller", PROGRAM("", "take(8);\n"), PROGRAM("", "take(8);\ntake(8);\n"), PLAIN,
	  .gating = 1, .fixed = 0 },
	{ "one fixed, one new", PROGRAM("", FIRST), PROGRAM("", SECOND), PLAIN, .gating = 1,
	  .fixed = 1 },
	{ "fixed", PROGRAM("", FIRST SECOND), PROGRAM("", SECOND), PLAIN, .gating = 0, .fixed = 1,
	  .report = "fixed since the baseline: leak: " },
	{ "another program", PROGRAM("", FIRST), PROGRAM("", ""), PLAIN " && mv t u", .gating = 0,
	  .fixed = 0, .command = "./u" },
	{ "a renamed binary", PROGRAM("", FIRST), PROGRAM("", FIRST), PLAIN " && mv t u",
	  .gating = 0, .fixed = 0, .command = "./u" },
	{ "renamed and optimised, without -g", TIMES(1), TIMES(1), "gcc -O2 -o u t.c", .gating = 0,
	  .fixed = 0, "gcc -o t t.c", .command = "./u" },
	{ "renamed and stripped", TIMES(1), TIMES(1), "gcc -s -o u t.c", .gating = 0, .fixed = 0,
	  "gcc -s -o t t.c", .command = "./u" },
	{ "tail calls", TAIL_CALLS, TAIL_CALLS, PLAIN " -O2", .gating = 0, .fixed = 0 },
	{ "no more tail calls", TAIL_CALLS, TAIL_CALLS, PLAIN, .gating = 0, .fixed = 0,
	  PLAIN " -O2" },
	{ "grown by 99 blocks", TIMES(1), TIMES(100), PLAIN, .gating = 0, .fixed = 0 },
	{ "grown by 100 blocks", TIMES(1), TIMES(101), PLAIN, .gating = 1, .fixed = 0,
	  .report = "known, but has grown: the baseline has 1 block" },
	{ "grown less than tenfold", TIMES(20), TIMES(199), PLAIN, .gating = 0, .fixed = 0 },
	{ "grown tenfold, and optimised", TIMES(20), TIMES(200), PLAIN " -O2", .gating = 1,
	  .fixed = 0 },
	{ "a new path", TIMES(1), PROGRAM("#define N 1\n" KNOWN, "test_old();\ntest_new();\n"),
	  PLAIN, .gating = 1, .fixed = 0,
	  .report = "resembles the known leak of 1 block through test_old" },
	{ "a new path for the old", TIMES(1), PROGRAM("#define N 1\n" KNOWN, "test_new();\n"),
	  PLAIN " -O2", .gating = 1, .fixed = 1 },
};

static void check_with(const struct edit *row, const char *baseline)
{
	const struct run *run = RUN(.command = row->command ? row->command : "./t",
				    .options = format_text("--baseline=%s", baseline));

	assert_status(run, row->gating ? STATUS_FINDINGS : 0);
	assert_int_equal(count_findings(run, NULL), row->gating);
	assert_int_equal(json_array_size(json_at(run->json, "fixed")), row->fixed);
	if (row->fixed)
		assert_contains(run->err, "fixed since the baseline: ", "t.c:");
	if (row->report)
		assert_contains(run->err, row->report);
}

static void check_edit(void **state)
{
	const struct edit *row = *state;

	require_program("gcc");
	write_scratch("t.c", row->before);
	assert_status(run_shell("mkdir old && mv t.c old && cd old && %s && fencepost "
				"--json=../report.json --write-baseline=../baseline.json ./t",
				row->first_build ? row->first_build : PLAIN),
		      STATUS_FINDINGS);
	write_scratch("t.c", row->after);
	assert_status(run_shell("%s", row->build), 0);
	check_with(row, "report.json");
	check_with(row, "baseline.json");
}

#define BUGS "\"$VICTIMS/report/legacy\""

static void a_baseline_is_small_and_steady(void **state G_GNUC_UNUSED)
{
	run_shell("fencepost --write-baseline=a " BUGS " lose increment copy-past read-freed; "
		  "mkdir d; cd d; fencepost --baseline=../a --write-baseline=../b --json=../r "
		  "sh -c 'true; \"$0\" read-freed copy-past; \"$0\" increment lose' " BUGS "; "
		  "fencepost report --write-baseline=../c ../r; fencepost --write-baseline=../none "
		  "true");
	assert_string_equal(read_scratch("a"), read_scratch("b"));
	assert_string_equal(read_scratch("a"), read_scratch("c"));
	assert_in_range(strlen(read_scratch("a")), 500, 3000);
	assert_lacks(read_scratch("a"), test_path("SRCDIR"));
	assert_int_equal(json_array_size(json_at(read_scratch_json("none"), "findings")), 0);
	assert_status(run_shell("fencepost --baseline=none " BUGS " lose"), STATUS_FINDINGS);
}

static void a_deleted_line_gates_again(void **state G_GNUC_UNUSED)
{
	const struct run *run =
		run_shell("fencepost --write-baseline=a " BUGS " copy-past lose 2>log; "
			  "grep -v '\"lose\"' a | sed 's/$/\\r/' >b; "
			  "fencepost --baseline=b " BUGS " copy-past lose");

	assert_status(run, STATUS_FINDINGS);
	assert_contains(run->err, "fencepost: 1 leak (30 bytes); 1 in the baseline");
}

#define FILE_OF(findings) \
	"{\"format\": \"fencepost-baseline\", \"version\": 1,\n\"findings\": [\n" findings "]}"

static const struct bad_file {
	const char *error, *text;
} bad_files[] = {
	{ "b:3: unknown kind", FILE_OF("{\"kind\": \"spill\"}") },
	{ "b:3: a leak needs its number", FILE_OF("{\"kind\": \"leak\"}") },
	{ "b:3: \"alloc\" is not a list of frames",
	  FILE_OF("{\"kind\": \"overflow\", \"alloc\": \"main#12\"}") },
	{ "b:3: expected an object", FILE_OF("<<<<<<< HEAD\n") },
	{ "b:1: a file of version 2 needs a newer",
	  "{\"format\": \"fencepost-baseline\", \"version\": 2}" },
	{ "b:1: a baseline needs", "{\"format\": \"fencepost-baseline\"}" },
};

static void check_bad_file(void **state)
{
	const struct bad_file *row = *state;

	write_scratch("b", row->text);

	const struct run *run = run_shell("fencepost --baseline=b echo ran");

	assert_status(run, STATUS_UNCHECKED);
	assert_contains(run->err, row->error);
	assert_string_equal(run->out, "");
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
	const struct CMUnitTest tests[] = {
		harness_test(touching_the_source_keeps_the_fingerprint),
		harness_test(a_baseline_is_small_and_steady),
		harness_test(a_deleted_line_gates_again),
	};

	return RUN_TABLE(edits, check_edit) + RUN_TABLE(bad_files, check_bad_file) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
