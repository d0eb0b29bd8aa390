/* The C++ operators, ours and other people's. */
#include "tests/e2e/twins.h"

#define MISUSE(victim_name, name, finding)                                             \
	{                                                                              \
		.victim = "calls/" victim_name " " name, .kind = (finding), .at = name \
	}

static const struct twins cases[] = {
	{ .victim = "calls/operators every_form" },
	{ .victim = "calls/operators exhaustion" },
	{ .victim = "calls/operators placement" },
	MISUSE("operators", "array_as_one", "mismatched-free"),
	MISUSE("operators", "freed", "mismatched-free"),
	MISUSE("operators", "deleted", "mismatched-free"),
	MISUSE("operators", "sliced", "size-mismatch"),
	MISUSE("operators", "misaligned", "size-mismatch"),
	{ .victim = "calls/host operators.so exhaustion" },
	MISUSE("host operators.so", "freed", "mismatched-free"),
	{ .victim = "calls/operators-replaced every_form" },
	{ .victim = "calls/operators-replaced-by-library every_form" },
	{ .victim = "calls/host operators-replaced.so every_form" },
	{ .victim = "calls/operators-private exchange" },
	MISUSE("operators-private", "array_as_one", "mismatched-free"),
};

/* The first request is the C++ runtime's own. */
static void a_failed_request_is_not_retried(void **state G_GNUC_UNUSED)
{
	assert_contains(run_victim("calls/operators failing", "--fail-alloc=2")->out,
			"null\nallocated");
	assert_contains(run_victim("calls/operators failing", "--fail-alloc=3")->out,
			"allocated\nthrown");
}

static void works_with_libcxx(void **state G_GNUC_UNUSED)
{
	if (run_shell("echo '#include <new>' | clang++ -stdlib=libc++ -E -xc++ - >/dev/null")
		    ->status != 0)
		skip();

	const struct run *build = run_shell(
		"clang++ -stdlib=libc++ -std=c++17 -fsized-deallocation -g -w -o operators "
		"\"$SRCDIR/tests/victims/calls/operators.cc\"");
	assert_string_equal(build->err, "");
	assert_clean(RUN(.command = "./operators every_form"));
	assert_clean(RUN(.command = "./operators exhaustion"));
	assert_finding(RUN(.command = "./operators freed bug"), "mismatched-free");
}

/* jemalloc brings operators of its own, which would take blocks out of our sight. */
static void displaces_a_linked_allocator(void **state G_GNUC_UNUSED)
{
	if (*run_shell("LD_PRELOAD=libjemalloc.so.2 /bin/true")->err)
		skip();
	assert_contains(run_shell("LD_PRELOAD=\"$LIBFENCEPOST libjemalloc.so.2\" "
				  "\"$VICTIMS/calls/operators\" freed bug")
				->err,
			"mismatched-free");
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(a_failed_request_is_not_retried),
					    harness_test(works_with_libcxx),
					    harness_test(displaces_a_linked_allocator) };

	return RUN_TABLE(cases, check_twins) + cmocka_run_group_tests(tests, NULL, NULL);
}
