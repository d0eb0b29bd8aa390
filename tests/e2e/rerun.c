/* rerun.c - --thorough, --fail-each and --fail-alloc. */
#include "tests/support/harness.h"

/* Without access checks, --thorough falls back on guard pages. */
#define GUARDED "--thorough --access=none"
#define SETTINGS "a=1\nb=2\nc=3\nd=4\n"

static const struct failure_case {
	const char *bug, *kind, *stack, *marker;
} failure_cases[] = {
	{ "leak", "leak", "alloc", "key" },
	{ "double-free", "double-free", "error", "again" },
	{ "crash", "crash", "error", "unchecked" },
	{ "realloc", "leak", "alloc", "grow" },
	{ .bug = "none" },
	{ .bug = "abort" },
	{ .bug = "death-test" },
};

static void assert_reproduces(const json_t *finding, const char *input)
{
	const struct run *run = RUN(.script = json_text_at(finding, "rerun"), .input = input);

	assert_status(run, STATUS_FINDINGS);
	assert_contains(run->err, json_text_at(finding, "kind"));
}

static void fails_each_allocation(void **state)
{
	const struct failure_case *c = *state;
	const char *victim = format_text("rerun/parser %s", c->bug);
	const struct run *run =
		RUN(.victim = victim, .options = "--fail-each --jobs=2", .input = SETTINGS);

	assert_string_equal(run->out, "4 entries\n");
	assert_contains(run->err, "--fail-each failed 8 allocations");
	if (!c->kind) {
		assert_clean(run);
		return;
	}
	assert_status(run, STATUS_FINDINGS);
	assert_int_equal(count_findings(run, NULL), 1);

	const json_t *finding = assert_finding(run, c->kind);
	assert_stack_at(run, finding, c->stack, c->marker);
	assert_reproduces(finding, SETTINGS);
	assert_clean(RUN(.victim = victim, .input = SETTINGS));
}

static const struct thorough_case {
	const char *name, *kind, *marker;
	int offset;
	const char *note;
} thorough_cases[] = {
	{ "branch", "uninitialized", "job", 8, "with exact alignment" },
	{ "file", "uninitialized", "job", 8, "with exact alignment" },
	{ "socket", "uninitialized", "job", 8, "with exact alignment" },
	{ "name", "overflow", "name", 7, "at the start" },
	{ "tagged", "overflow", "name", 7, "with 8-byte alignment" },
	{ "vector", .note = "with 16-byte alignment" },
	{ "rounding", .note = "with 16-byte alignment" },
	{ "pid", .note = "did not compare standard output" },
};

static void checks_thoroughly(void **state)
{
	const struct thorough_case *c = *state;
	const struct run *run = run_victim(format_text("rerun/layout %s", c->name), GUARDED);

	assert_clean(run);
	assert_contains(run->err, c->note);
	if (!c->kind)
		return;

	run = run_victim(format_text("rerun/layout %s bug", c->name), GUARDED);
	assert_status(run, STATUS_FINDINGS);
	assert_int_equal(count_findings(run, NULL), 1);

	const json_t *finding = json_at(run->json, "findings.0");
	assert_string_equal(json_text_at(finding, "kind"), c->kind);
	assert_int_equal(json_int_at(finding, "block.offset"), c->offset);
	assert_stack_at(run, finding, "alloc", c->marker);
	if (strcmp(c->kind, "uninitialized") == 0)
		assert_null(json_object_get(finding, "rerun"));
	else
		assert_reproduces(finding, NULL);
}

static void the_block_and_its_bytes_are_named(void **state)
{
	(void)state;
	assert_contains(run_victim("rerun/layout branch bug", GUARDED)->err,
			"4 bytes that were never written, at offset 8 of a 16-byte block",
			"request 38");
}

static void checked_accesses_need_no_guards(void **state G_GNUC_UNUSED)
{
	const struct run *run = run_victim("rerun/layout tagged", "--thorough");

	assert_clean(run);
	assert_contains(run->err, "rerunning to capture", "rerunning with another fill");
	assert_null(strstr(run->err, "alignment"));
	assert_string_equal(run_victim("rerun/layout tagged", "--thorough --quiet")->err, "");
}

/* The second victim is the user's, and the first is declared to be the system's. */
static const struct run *run_beside_system_program(const char *options, const char *argument)
{
	return run_shell("mkdir -p system && cp -f \"$VICTIMS\"/rerun/layout system/ && "
			 "fencepost --guard=none --system-prefix=\"$PWD\"/system %s -- sh -c "
			 "'system/layout name %s; \"$VICTIMS\"/rerun/layout vector'",
			 options, argument);
}

static void system_programs_are_checked_in_a_rerun(void **state G_GNUC_UNUSED)
{
	assert_status(run_beside_system_program("--thorough", ""), 0);
	assert_status(run_beside_system_program("", "bug"), 0);

	const struct run *run = run_beside_system_program("--thorough", "bug");
	assert_status(run, STATUS_FINDINGS);
	assert_contains(run->err, "overflow", "in read_name", "--access=all");
}

/* No branch depends on the value, and the time that is printed differs in every run. */
static void timings_are_not_compared(void **state G_GNUC_UNUSED)
{
	const struct run *run = run_victim("rerun/layout timed", "--thorough");

	assert_clean(run);
	assert_null(strstr(run->err, "differ"));

	run = run_victim("rerun/layout timed bug", "--thorough");
	assert_status(run, STATUS_FINDINGS);
	assert_stack_at(run, assert_finding(run, "uninitialized"), "alloc", "load");
	assert_null(strstr(run->err, "fencepost --thorough"));
}

/* The first run sees the branch. Only the reruns can find what the socket gets. */
static void an_excused_decision_hides_no_other(void **state G_GNUC_UNUSED)
{
	const char *options = format_text("--thorough --suppressions=%s", scratch_path("known"));

	write_scratch("known", "{\nknown\nMemcheck:Cond\nfun:decide\n}\n");
	assert_status(run_victim("rerun/layout decide bug", options), 0);

	const struct run *run = run_victim("rerun/layout both bug", options);
	assert_status(run, STATUS_FINDINGS);
	assert_contains(run->err, "the program's result depends on", "to_socket");
}

static void reruns_that_time_out_leave_the_run_unchecked(void **state G_GNUC_UNUSED)
{
	const struct run *run = run_victim("rerun/layout once", "--thorough --rerun-timeout=1");

	assert_status(run, STATUS_UNCHECKED);
	assert_contains(run->err, "ran out of time");

	/* The rerun that only lists the allocations. */
	run = RUN(.command = "sh -c 'mkdir ran || sleep 50'",
		  .options = "--fail-each --rerun-timeout=1");
	assert_status(run, STATUS_UNCHECKED);
	assert_contains(run->err, "ran out of time");
}

static void a_rerun_that_hangs_is_no_finding(void **state)
{
	const struct run *run = RUN(.victim = "rerun/parser hang",
				    .options = "--fail-each --rerun-timeout=1", .input = "a=1\n");

	(void)state;
	assert_clean(run);
	assert_contains(run->err, "ran out of time");

	run = run_victim("rerun/layout spinning", GUARDED " --rerun-timeout=1");
	assert_clean(run);
	assert_contains(run->err, "with 8-byte alignment");
}

static void input_is_replayed_from_a_file_or_an_endless_pipe(void **state)
{
	(void)state;
	write_scratch("settings", SETTINGS);
	assert_status(run_shell("fencepost --fail-each $VICTIMS/rerun/parser leak <settings"),
		      STATUS_FINDINGS);

	const struct run *run = run_shell("yes | fencepost --thorough head -n 1");
	assert_status(run, 0);
	assert_string_equal(run->out, "y\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(the_block_and_its_bytes_are_named),
		harness_test(checked_accesses_need_no_guards),
		harness_test(system_programs_are_checked_in_a_rerun),
		harness_test(timings_are_not_compared),
		harness_test(an_excused_decision_hides_no_other),
		harness_test(reruns_that_time_out_leave_the_run_unchecked),
		harness_test(a_rerun_that_hangs_is_no_finding),
		harness_test(input_is_replayed_from_a_file_or_an_endless_pipe),
	};

	return RUN_TABLE(failure_cases, fails_each_allocation) +
	       RUN_TABLE_ON_BOTH_BACKENDS(thorough_cases, checks_thoroughly) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
