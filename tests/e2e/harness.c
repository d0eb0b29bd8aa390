/* harness.c - the harness itself, since every other test trusts it. */
#include "tests/support/harness.h"

#include <signal.h>

static void collects_output_and_status(void **state G_GNUC_UNUSED)
{
	const struct run *run = RUN(.script = "cat; echo \"$WORD\" >&2; echo kept >file; exit 3",
				    .env = "WORD=warning", .input = "typed");

	assert_status(run, 3);
	assert_string_equal(run->out, "typed");
	assert_string_equal(run->err, "warning\n");
	assert_string_equal(read_scratch("file"), "kept\n");
}

static void tells_a_signal_from_a_status(void **state G_GNUC_UNUSED)
{
	assert_int_equal(RUN(.command = "sh -c 'kill $$'", .mode = RUN_NATIVE)->signal, SIGTERM);
	assert_int_equal(run_shell("exit %d", STATUS_SIGNAL_BASE + SIGTERM)->signal, 0);
}

static void finds_a_marker(void **state G_GNUC_UNUSED)
{
	assert_int_equal(marker_line("tests/e2e/harness.c", "here"), __LINE__); /* @here */
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(collects_output_and_status),
		harness_test(tells_a_signal_from_a_status),
		harness_test(finds_a_marker),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
