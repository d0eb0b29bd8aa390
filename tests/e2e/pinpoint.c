/* pinpoint.c - the options that lead from a finding to the guilty instruction. */
#include "tests/support/harness.h"

#define UNCHECKED "--access=none"

/* Cases of the detection suite whose damage is found late, if accesses are not checked. */
static const struct late_case {
	const char *name, *kind;
} late_cases[] = {
	{ "late_write", "overflow" },
	{ "late_underflow", "underflow" },
	{ "late_write_after_free", "use-after-free" },
	{ "terminator_in_padding", "overflow" },
	{ "bitmap_rounded_down", "overflow" },
	{ "bytewise_growth", "overflow" },
	{ "damaged_never_freed", "overflow" },
	{ "header_smashed", "underflow" },
	{ "large_underflow", "underflow" },
};

/* The options of the rerun line, as a user would copy them from the text report. */
static const char *printed_rerun_options(const struct run *run)
{
	g_autoptr(GRegex) line =
		g_regex_new("fencepost((?: --[^ \n]+)* --focus=\\w+(?: --[^ \n]+)*)", 0, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(line, run->err, 0, &match))
		fail_run(run, "expected a rerun line with --focus");
	return keep_for_case(g_match_info_fetch(match, 1), g_free);
}

static void focus_names_the_write(void **state)
{
	const struct late_case *row = *state;
	const char *victim = format_text("detection/c %s bug", row->name);
	const char *options = printed_rerun_options(run_victim(victim, UNCHECKED));
	const struct run *rerun = run_victim(victim, format_text(UNCHECKED " %s", options));
	const json_t *finding = assert_finding(rerun, row->kind);

	assert_string_equal(json_text_at(finding, "detected"), "access");
	assert_stack_at(rerun, finding, "error", row->name);
}

/* One case for each way of finding an error. */
static const struct halt_case {
	const char *name;
	enum run_mode mode;
} halt_cases[] = {
	{ "loop_one_too_far", RUN_CLI },	{ "memcpy_too_long", RUN_CLI },
	{ "terminator_in_padding", RUN_CLI },	{ "shallow_copy", RUN_CLI },
	{ "flag_set_after_free", RUN_PRELOAD },
};

static void halts_only_when_asked(void **state)
{
	const struct halt_case *row = *state;
	const char *victim = format_text("detection/c %s bug", row->name);
	const struct run *went_on = RUN(.victim = victim, .mode = row->mode);
	const struct run *halted =
		RUN(.victim = victim, .mode = row->mode, .options = "--halt-on-error");

	assert_status(went_on, STATUS_FINDINGS);
	assert_contains(went_on->out, "finished");
	assert_status(halted, STATUS_FINDINGS);
	assert_lacks(halted->out, "finished");
	assert_int_equal(count_findings(halted, NULL), 1);
}

static void break_at_stops_gdb_at_the_request(void **state G_GNUC_UNUSED)
{
	static const char victim[] = "detection/c late_write bug";

	require_program("gdb");
	if (run_shell("gdb -nx -batch -ex run true")->status != 0)
		skip(); /* ptrace is forbidden */

	json_int_t request =
		json_int_at(assert_finding(run_victim(victim, ""), "overflow"), "block.request");
	const struct run *run = run_shell(
		"gdb -nx -batch -ex \"set exec-wrapper env LD_PRELOAD=$LIBFENCEPOST "
		"FENCEPOST_OPTIONS=--break-at=%lld\" -ex run -ex 'frame function late_write' "
		"-ex 'print i == BUSY' -ex continue --args \"$VICTIMS\"/%s",
		request, victim);

	assert_contains(run->out, "SIGTRAP", "malloc(32)", "$1 = 1", "finished");
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(break_at_stops_gdb_at_the_request) };
	int failed = RUN_TABLE_ON_BOTH_BACKENDS(late_cases, focus_names_the_write);

	failed += RUN_TABLE_ON_BOTH_BACKENDS(halt_cases, halts_only_when_asked);
	return failed + cmocka_run_group_tests(tests, NULL, NULL) > 0;
}
