/* Valgrind's client requests: each bug is found at its line and its twin is clean, and Valgrind
 * agrees on both and on what the requests answer. */
#include "tests/support/harness.h"

static const struct request_case {
	const char *name, *kind; /* the name is the marker of the error too, unless error_at is */
	const char *memcheck;	 /* how Valgrind words it */
	const char *message, *alloc_at, *free_at, *error_at;
} cases[] = {
	{ "pool-overflow", "overflow", "Invalid write of size 1",
	  "just past the end of a 24-byte block, in pool", .alloc_at = "take" },
	{ "pool-underflow", "underflow", "Invalid write of size 1", .alloc_at = "take" },
	{ "pool-memset", "overflow", "Invalid write", "running 1 byte past", .alloc_at = "take" },
	{ "pool-late", "use-after-free", "Invalid write", .alloc_at = "take", .free_at = "give" },
	{ "pool-twice", "double-free", "Invalid free", .free_at = "give", .error_at = "give" },
	{ "pool-leak", "leak", "definitely lost: 24 bytes in 1", "24 bytes in 1",
	  .alloc_at = "take" },
	{ "pool-unset", "uninitialized", .memcheck = "depends on uninitialised" },
	{ "pool-destroy", "use-after-free", .memcheck = "Invalid write" },
	{ "pool-trim", "overflow", "Invalid write", .message = "a 16-byte block" },
	{ "pool-move", "invalid-free", .memcheck = "Invalid free" },
	{ "pool-auto-free", "use-after-free", "Invalid write", .alloc_at = "carve" },
	{ "block-late", "use-after-free", "Invalid read of size 1", .alloc_at = "carve" },
	{ "block-leak", "leak", "definitely lost: 24 bytes in 1", "24 bytes in 1",
	  .alloc_at = "carve" },
	{ "block-leak-with-host", "leak", "definitely lost: 24 bytes in 1", "24 bytes in 1",
	  .alloc_at = "carve" },
	{ "block-zeroed", "uninitialized", .memcheck = "depends on uninitialised" },
	{ "block-resize", "overflow", "Invalid write", .message = "a 10-byte block" },
	{ "block-after-host", "invalid-free", .memcheck = "Invalid free" },
	{ "no-access", "use-after-free", "Invalid read", .message = "poisoned, at offset 20" },
	{ "no-access-mapped", "use-after-free", "Invalid write", .message = "poisoned" },
	{ "undefined", "uninitialized", .memcheck = "depends on uninitialised" },
	{ "check-addressable", "overflow", .memcheck = "Unaddressable byte(s) found" },
	{ "check-defined", "uninitialized", .memcheck = "Uninitialised byte(s) found" },
	{ "disable", "use-after-free", .memcheck = "Invalid read" },
	{ "disable-range", "overflow", .memcheck = "Invalid read" },
	{ "count-leaks", "leak", "definitely lost: 16 bytes in 1", .message = "116 bytes" },
};

static void finds_the_bug(void **state)
{
	const struct request_case *row = *state;

	require_program("valgrind"); /* for its headers */
	for (int optimised = 0; optimised <= 1; optimised++) {
		const char *victim =
			format_text("interop/requests%s %s", optimised ? "-O2" : "", row->name);

		assert_clean(run_victim(victim, NULL));

		const struct run *run = run_victim(format_text("%s bug", victim), NULL);
		const json_t *finding = assert_finding(run, row->kind);

		assert_status(run, STATUS_FINDINGS);
		assert_int_equal(count_findings(run, NULL), 1);
		assert_contains(run->err, row->message);
		if (strcmp(row->kind, "leak") != 0)
			assert_stack_at(run, finding, "error",
					row->error_at ? row->error_at : row->name);
		if (row->alloc_at)
			assert_stack_at(run, finding, "alloc", row->alloc_at);
		if (row->free_at)
			assert_stack_at(run, finding, "free", row->free_at);
	}
}

static void agrees_with_valgrind(void **state)
{
	const struct request_case *row = *state;

	require_program("valgrind");
	for (int bug = 0; bug <= 1; bug++) {
		const char *rest = format_text(
			"--leak-check=full --errors-for-leak-kinds=definite --error-exitcode=9 "
			"--read-inline-info=no \"$VICTIMS\"/interop/requests %s %s",
			row->name, bug ? "bug" : "");
		const struct run *theirs = run_shell("exec valgrind %s", rest);
		const struct run *ours = run_shell("exec fencepost-valgrind %s", rest);

		assert_status(theirs, bug ? 9 : 0);
		assert_status(ours, theirs->status);
		assert_string_equal(ours->out, theirs->out);
		if (bug)
			assert_contains(theirs->err, row->memcheck);
	}
}

static void runs_on_valgrind_only_by_that_name(void **state)
{
	(void)state;
	require_program("valgrind");
	assert_string_equal(run_victim("interop/requests running", NULL)->out, "0 ");
	assert_string_equal(
		run_shell("fencepost-valgrind sh -c '\"$VICTIMS\"/interop/requests running'")->out,
		"1 ");
}

static void threads_share_a_pool(void **state)
{
	(void)state;
	require_program("valgrind");
	assert_clean(run_victim("interop/requests-O2 threads", NULL));
}

static void names_what_it_does_not_honour_once(void **state)
{
	(void)state;
	require_program("valgrind");

	const struct run *run = run_victim("interop/requests unhonoured", NULL);

	assert_clean(run);
	assert_int_equal(json_array_size(json_at(run->json, "notes")), 2);
	assert_contains(run->err, "VALGRIND_MONITOR_COMMAND is not honoured",
			"VALGRIND_MAKE_MEM_NOACCESS is not honoured for local variables");
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(runs_on_valgrind_only_by_that_name),
					    harness_test(threads_share_a_pool),
					    harness_test(names_what_it_does_not_honour_once) };

	return RUN_TABLE(cases, finds_the_bug) + RUN_TABLE(cases, agrees_with_valgrind) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
