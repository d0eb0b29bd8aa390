/* follow_on.c - a bug is one finding, whatever it leads to. */
#include "tests/support/harness.h"

static const struct sequel_case {
	const char *name, *kind, *stack;
} cases[] = {
	{ "twice", "use-after-free", "error" },
	{ "brackets", "mismatched-free", "alloc" },
	{ "second-base", "invalid-free", "error" },
};

static void is_one_finding(void **state)
{
	static const char *const options[] = { "", "--access=none" };
	const struct sequel_case *c = *state;

	for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
		const struct run *run =
			run_victim(format_text("follow_on/objects %s bug", c->name), options[i]);

		assert_status(run, STATUS_FINDINGS);
		assert_int_equal(json_array_size(json_at(run->json, "findings")), 1);
		assert_stack_at(run, assert_finding(run, c->kind), c->stack, c->name);
		assert_clean(run_victim(format_text("follow_on/objects %s", c->name), options[i]));
	}
}

static void terabytes_are_refused_as_natively(void **state)
{
	(void)state;
	if (RUN(.victim = "follow_on/objects terabytes", .mode = RUN_NATIVE)->status)
		skip();
	assert_clean(RUN(.victim = "follow_on/objects terabytes", .timeout = 10));
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(terabytes_are_refused_as_natively) };

	return RUN_TABLE_ON_BOTH_BACKENDS(cases, is_one_finding) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
