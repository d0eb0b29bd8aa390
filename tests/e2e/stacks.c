/* Stacks in real programs, plugins, and libunwind's side effects. */
#include "tests/support/harness.h"

#include <string.h>

static const struct real_program {
	const char *name, *command, *env;
} real_programs[] = {
	{ "sqlite3",
	  "sqlite3 :memory: 'with recursive n(i) as (select 1 union select i + 1 from n"
	  " limit 2000) select group_concat(i) from n group by i % 7'",
	  "" },
	{ "jq", "jq -n '[range(2000) | {a: tostring}] | group_by(.a[:1])'", "" },
	{ "lua5.4",
	  "lua5.4 -e 'for i = 1, 2000 do (\"a b\"):gsub(\"%a\", function(s) return s .. i"
	  " end) end'",
	  "FENCEPOST_OPTIONS=--frames=3" },
	{ "python3", "python3 -c 'import argparse, json'",
	  "PYTHONMALLOC=malloc FENCEPOST_OPTIONS=--frames=256" },
	{ "perl", "perl -MPOSIX -e 'my %h = map { $_ => \"x$_\" } 1 .. 2000'", "" },
};

static void agrees_with_libunwind(void **state)
{
	const struct real_program *row = *state;

	require_program(row->name);

	const struct run *run =
		run_shell("%s LD_PRELOAD=\"$VICTIMS/stack/compare.so\" %s", row->env, row->command);
	assert_status(run, 0);

	char **lines = keep_for_case(g_strsplit(run->err, "\n", 0), (GDestroyNotify)g_strfreev);
	assert_contains(run->err, "0 differences in ");
	for (char **line = lines; *line; line++) {
		if (strstr(*line, " differences in ") && !g_str_has_prefix(*line, "0 "))
			fail_run(run, "%s", *line);
	}
}

/* Every plugin here is found through the host's RUNPATH. */
static const struct e2e_case cases[] = {
	{ .victim = "stack/host replace" },
	{ .victim = "stack/host replace plugin.so",
	  .status = STATUS_FINDINGS,
	  .report = { "make_first", "plugin_make", "replace", "main" },
	  .absent = "make_second",
	  .kind = "leak",
	  .alloc_at = "make" },
	{ .victim = "stack/host replace second.so",
	  .status = STATUS_FINDINGS,
	  .report = { "make_second", "plugin_make", "replace", "main" },
	  .absent = "make_first",
	  .kind = "leak",
	  .alloc_at = "make" },
	{ .victim = "stack/host-debug-frame replace plugin.so",
	  .status = STATUS_FINDINGS,
	  .report = { "make_first", "plugin_make", "replace", "main" } },
	{ .victim = "stack/host deep", .out = "plugin\n" },
	{ .victim = "stack/host deep lazy", .out = "plugin\n" },
	{ .victim = "stack/host deep twice", .status = STATUS_FINDINGS, .kind = "double-free" },
	{ .victim = "stack/host handle" },
	{ .victim = "stack/exchange" },
	{ .victim = "stack/host relative \"$VICTIMS/stack\"",
	  .status = STATUS_FINDINGS,
	  .kind = "leak",
	  .alloc_at = "make" },
	{ .victim = "stack/linked", .out = "destroyed\n" },
};

static void no_descriptor_is_taken(void **state)
{
	(void)state;
	assert_string_equal(RUN(.victim = "stack/host descriptor", .mode = RUN_PRELOAD)->out,
			    RUN(.victim = "stack/host descriptor", .mode = RUN_NATIVE)->out);
}

static void a_system_prefix_is_a_whole_directory(void **state)
{
	const char *leak = "stack/host replace plugin.so";

	(void)state;
	assert_clean(run_victim(leak, "--system-prefix=\"$VICTIMS/stack/\" --system-prefix=/usr"));
	assert_status(run_victim(leak, "--system-prefix=\"$VICTIMS/sta\""), STATUS_FINDINGS);
}

static void free_pascal(void **state)
{
	(void)state;
	require_program("fpc");
	write_scratch("leak.pas",
		      "uses cmem;\n"
		      "procedure lose; var p: pointer; begin GetMem(p, 100); p := nil end;\n"
		      "begin lose end.\n");
	assert_status(run_shell("fpc -g leak.pas"), 0);
	assert_contains(RUN(.command = "./leak", .options = "--show-leaks=all")->err, "leak.pas:2",
			"leak.pas:3");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(free_pascal),
		harness_test(no_descriptor_is_taken),
		harness_test(a_system_prefix_is_a_whole_directory),
	};
	int failed = RUN_TABLE(real_programs, agrees_with_libunwind);

	failed += RUN_TABLE(cases, check_case);
	failed += cmocka_run_group_tests(tests, NULL, NULL);
	return failed != 0;
}
