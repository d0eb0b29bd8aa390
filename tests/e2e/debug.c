/* debug.c - under --debug, gdb stops at each error and is of use from there. */
#include "tests/support/harness.h"

#include <signal.h>

#define ERRORS "$VICTIMS/translate/errors"
#define ALL_THREE "continue\ncontinue\ncontinue\n"

static const struct session {
	const char *name, *command, *typed;
	const char *shown[E2E_MAX_PARTS + 1];
} sessions[] = {
	{ "each error",
	  ERRORS,
	  "bt 1\nprint count\n" ALL_THREE,
	  { "@first", "#0 ", "read_past", "$1 = 3", "@second", "@third", "finished 3" } },
	{ "optimised", ERRORS "-O2", ALL_THREE, { "@first", "@second", "@third", "finished 3" } },
	{ "steps and breakpoints",
	  ERRORS,
	  "next\nbreak between\ncontinue\nstep\n" ALL_THREE,
	  { "@first", "@stepped", "Breakpoint 1,", "@between", "@helper", "@second", "@third",
	    "finished 3" } },
	{ "a step from a call",
	  ERRORS,
	  "continue\ncontinue\nprint sum\nnext\nbt 1\ncontinue\n",
	  { "@third", "$1 = 3", "@after", "#0  run", "finished 3" } },
	{ "under a shell",
	  "sh -c '" ERRORS " clean; " ERRORS "; echo last'",
	  ALL_THREE,
	  { "finished 3", "@first", "@second", "@third", "finished 3", "last" } },
	{ "in a child",
	  ERRORS " fork",
	  ALL_THREE,
	  { "@first", "@second", "@third", "finished 3" } },
	{ "among threads",
	  ERRORS " threads",
	  ALL_THREE,
	  { "@first", "@second", "@third", "finished 3" } },
	{ "an unset value", ERRORS " unset", "continue\n", { "@unset" } },
	{ "quitting", ERRORS, "quit\n", { "@first", "finished 3" } },
};

static const struct run *debug(const char *options, const char *command, const char *typed)
{
	require_program("gdb");
	if (run_shell("gdb -nx -batch -ex run true")->status != 0)
		skip(); /* ptrace is forbidden */
	return RUN(.command = command, .options = format_text("--debug %s", options),
		   .input = typed, .timeout = 20, .env = "HOME=$SCRATCH DEBUGINFOD_URLS=");
}

static void check_session(void **state)
{
	const struct session *session = *state;
	const struct run *run = debug("", session->command, session->typed);

	assert_in_order(run->out, session->shown);
	assert_status(run, STATUS_FINDINGS);
	if (g_str_has_suffix(session->typed, ALL_THREE) &&
	    g_str_has_suffix(session->command, "errors"))
		assert_int_equal(count_findings(run, NULL), 3);
}

static void a_clean_run_needs_no_gdb(void **state G_GNUC_UNUSED)
{
	const struct run *run = debug("", ERRORS " clean", NULL);

	assert_clean(run);
	assert_string_equal(run->out, "finished 3\n");
}

static void a_crash_stops_on_its_instruction(void **state G_GNUC_UNUSED)
{
	const struct run *run = debug("", ERRORS " crash", "continue\n");

	assert_contains(run->out, "@crash", "SIGSEGV");
	assert_status(run, STATUS_SIGNAL_BASE + SIGSEGV);
}

static void a_suppressed_error_does_not_stop(void **state G_GNUC_UNUSED)
{
	write_scratch("known", "{\n known\n Memcheck:Addr4\n fun:read_past\n}\n");

	const struct run *run = debug("--suppressions=known", ERRORS, "quit\n");
	assert_contains(run->out, "@second");
	assert_lacks(run->out, "@first");
}

static void break_at_stops_in_the_allocating_frame(void **state G_GNUC_UNUSED)
{
	const struct run *found = RUN(.command = ERRORS);
	const char *option = format_text(
		"--break-at=%lld", json_int_at(assert_finding(found, "overflow"), "block.request"));

	assert_contains(found->err, format_text("fencepost --debug %s", option));
	assert_contains(debug(option, "sh -c '" ERRORS "; true'", "continue\nquit\n")->out,
			"@allocated", "@first");
}

static void another_tracer_finds_the_code_in_place(void **state G_GNUC_UNUSED)
{
	debug("", "true", NULL);

	const struct run *run =
		run_shell("gdb -nx -batch -ex \"set exec-wrapper env LD_PRELOAD=$LIBFENCEPOST "
			  "FENCEPOST_OPTIONS=--guard=none\" "
			  "-ex 'break helper' -ex run -ex continue -ex continue " ERRORS);
	assert_contains(run->out, "@helper", "@helper");
	assert_contains(run->err, "under a debugger");
}

static void it_says_when_gdb_is_missing(void **state G_GNUC_UNUSED)
{
	const struct run *run = run_shell("PATH= \"$(command -v fencepost)\" --debug " ERRORS);

	assert_status(run, STATUS_UNCHECKED);
	assert_contains(run->err, "--debug needs gdb");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(a_clean_run_needs_no_gdb),
		harness_test(a_crash_stops_on_its_instruction),
		harness_test(a_suppressed_error_does_not_stop),
		harness_test(break_at_stops_in_the_allocating_frame),
		harness_test(another_tracer_finds_the_code_in_place),
		harness_test(it_says_when_gdb_is_missing),
	};

	return RUN_TABLE(sessions, check_session) + cmocka_run_group_tests(tests, NULL, NULL);
}
