/* The script behind action.yml, with the variables and files that GitHub's runner gives it. */
#include "tests/support/harness.h"

#define ACTION "\"$SRCDIR/packaging/action.sh\""
#define BUGS "\"$VICTIMS/formats/bugs\""

/* The fencepost under test stands for one that the cache has restored. */
static const struct run *run_steps(const char *inputs, const char *script)
{
	require_program("bash");
	write_scratch("output", "");
	return run_shell("mkdir -p fencepost/bin && "
			 "ln -sf \"$(command -v fencepost)\" fencepost/bin/ && "
			 "export RUNNER_TEMP=\"$PWD\" GITHUB_OUTPUT=\"$PWD/output\" "
			 "GITHUB_PATH=\"$PWD/path\" GITHUB_WORKSPACE=\"$SRCDIR\" "
			 "INPUT_SARIF_FILE=fencepost.sarif %s && %s",
			 inputs, script);
}

static void a_cached_build_is_put_on_path(G_GNUC_UNUSED void **state)
{
	assert_status(run_steps("", ACTION " install"), 0);
	assert_string_equal(read_scratch("path"), scratch_path("fencepost/bin\n"));
}

static void the_key_follows_the_sources(G_GNUC_UNUSED void **state)
{
	assert_status(run_steps("", ACTION " locate"), 0);
	const char *original = read_scratch("output");
	assert_contains(original, "prefix=", scratch_path("fencepost\n"), "key=fencepost-");

	assert_status(run_steps("", "mkdir copy && tar -cC \"$SRCDIR\" bootstrap configure.ac "
				    "Makefile.am include lib man packaging report shim | "
				    "tar -xC copy && chmod -R u+w copy && "
				    "copy/packaging/action.sh locate"),
		      0);
	assert_string_equal(read_scratch("output"), original);

	assert_status(run_steps("", "echo >>copy/shim/start.c && copy/packaging/action.sh locate"),
		      0);
	assert_string_not_equal(read_scratch("output"), original);
}

static void a_finding_fails_the_step(G_GNUC_UNUSED void **state)
{
	const struct run *run = run_steps(
		"INPUT_RUN='" BUGS " leak\necho \"second $((1 + 1))\"' INPUT_SARIF_FILE='a b/50%p'",
		ACTION " run");

	assert_status(run, STATUS_FINDINGS);
	assert_contains(run->out, "second 2\n", "::error file=", "bugs.cc,line=");
	assert_contains(read_scratch("output"), "status=23\n",
			format_text("sarif=%s\n", scratch_path("a b/50%p")));
	assert_string_equal(json_text_at(read_scratch_json("a b/50%p"), "runs.0.results.0.ruleId"),
			    "leak");
}

static void a_clean_run_still_has_a_report(G_GNUC_UNUSED void **state)
{
	const struct run *run = run_steps("INPUT_RUN='" BUGS "'", ACTION " run");

	assert_status(run, 0);
	assert_lacks(run->out, "::error");
	assert_contains(read_scratch("output"), "status=0\n", "sarif=");
}

static void a_failed_command_fails_the_step(G_GNUC_UNUSED void **state)
{
	const struct run *run = run_steps("INPUT_RUN='(exit 7) | cat\necho more'", ACTION " run");

	assert_status(run, 7);
	assert_lacks(run->out, "more");
}

static void options_are_words_and_never_commands(G_GNUC_UNUSED void **state)
{
	write_scratch("options", "--error-exitcode=9\n--json='$(touch ran).json'\n");
	assert_status(run_steps("INPUT_RUN='" BUGS " leak' INPUT_OPTIONS=\"$(cat options)\"",
				ACTION " run"),
		      9);
	assert_non_null(read_scratch_json("$(touch ran).json"));
	assert_false(g_file_test(scratch_path("ran"), G_FILE_TEST_EXISTS));
}

static void an_old_report_is_not_uploaded(G_GNUC_UNUSED void **state)
{
	write_scratch("fencepost.sarif", "{}");
	assert_status(run_steps("INPUT_RUN=true INPUT_OPTIONS=--no-such-option", ACTION " run"),
		      STATUS_UNCHECKED);
	assert_lacks(read_scratch("output"), "sarif=");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(a_cached_build_is_put_on_path),
		harness_test(the_key_follows_the_sources),
		harness_test(a_finding_fails_the_step),
		harness_test(a_clean_run_still_has_a_report),
		harness_test(a_failed_command_fails_the_step),
		harness_test(options_are_words_and_never_commands),
		harness_test(an_old_report_is_not_uploaded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
