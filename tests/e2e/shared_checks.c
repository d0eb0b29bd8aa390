/* Checks that stand for several accesses lose nothing, and unset bytes stay so in a copy. */
#include "tests/e2e/twins.h"

static const struct twins cases[] = {
	{ "access/shared hoisted_freed", "use-after-free", .at = "rare" },
	{ "access/shared-O2 hoisted_freed", "use-after-free", .at = "rare" },
	{ .victim = "access/shared-O2 hoisted_wild" },
	{ "access/shared copied_bool", "uninitialized", .at = "verbose" },
	{ "access/shared-O2 copied_bool", "uninitialized", .at = "verbose" },
	{ "access/shared copied_int", "uninitialized", .at = "level" },
	{ "access/shared-O2 copied_int", "uninitialized", .at = "level" },
	{ "access/shared kept_double", "uninitialized", .at = "kept" },
	{ "access/shared-O2 kept_double", "uninitialized", .at = "kept" },
	{ "access/shared end_of_large", "uninitialized", .at = "last" },
	{ .victim = "access/shared protected_unset" },
};

static void a_bad_read_hides_no_write(void **state G_GNUC_UNUSED)
{
	const struct run *run = run_victim("access/shared-O2 covered_write bug", NULL);

	assert_int_equal(count_findings(run, NULL), 2);
	assert_contains(json_text_at(run->json, "findings.0.message"), "read of 4 bytes");
	assert_contains(json_text_at(run->json, "findings.1.message"), "write of 4 bytes");
	assert_as_native("access/shared-O2 covered_write", NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(a_bad_read_hides_no_write) };

	return RUN_TABLE(cases, check_twins) + cmocka_run_group_tests(tests, NULL, NULL);
}
