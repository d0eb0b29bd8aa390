/* What checked calls learn from the shadow: unset bytes, freed locks and streams, poisoned bytes.
 */
#include "tests/e2e/twins.h"

static const struct listing {
	const char *victim, *kind;
} listings[] = {
	{ "calls/unset strings", "uninitialized" },
	{ "calls/unset numbers", "uninitialized" },
	{ "calls/unset copies", "uninitialized" },
	{ "calls/unset stores", "uninitialized" },
	{ "calls/objects locks", "use-after-free" },
	{ "calls/objects handles", "use-after-free" },
	{ "calls/objects arrays", "use-after-free" },
	{ "calls/objects poisoned_block", "use-after-free" },
	{ "calls/objects poisoned_global", "use-after-free" },
};

/* The victim lists its calls, and each must have made one finding that names it. */
static void check_listing(void **state)
{
	const struct listing *row = *state;
	const struct run *run = run_victim(format_text("%s bug", row->victim), NULL);
	const char *found = "done\n";
	json_t *finding;
	size_t i;

	assert_status(run, STATUS_FINDINGS);
	json_array_foreach(json_at(run->json, "findings"), i, finding)
	{
		assert_string_equal(json_text_at(finding, "kind"), row->kind);
		assert_true(json_is_true(json_at(finding, "gating")));
		for (json_int_t n = json_int_at(finding, "count"); n > 0; n--)
			found = format_text("%s%s\n", found,
					    json_text_at(finding, "stacks.error.0.function"));
	}
	assert_string_equal(sorted_calls(found), sorted_calls(run->out));
	assert_int_equal(count_findings(assert_as_native(row->victim, NULL), NULL), 0);
}

static const struct twins cases[] = {
	{ "calls/unset unterminated", "uninitialized", .at = "unterminated" },
	{ "calls/unset unterminated", "overflow", "unterminated", .options = "--unset=no",
	  .repeated = true },
	{ "calls/unset short_source", "overflow", .at = "short_source" },
	{ "calls/unset sent", "uninitialized", "sent", .advisory = true },
	{ "calls/unset long_copy", "uninitialized", .at = "long_copy" },
	{ "calls/unset plain_data", "uninitialized", "plain_data", .advisory = true },
	{ "calls/unset sorted", "uninitialized", .at = "sorted" },
	{ "calls/unset encoded", "uninitialized", .at = "encoded" },
	{ "calls/unset size_query", "uninitialized", .at = "size_query" },
	{ "calls/unset mutex", "uninitialized", .at = "mutex" },
	{ .victim = "calls/unset random_bytes" },
	{ .victim = "calls/unset copied_piece" },
};

static void output_is_located_exactly(void **state G_GNUC_UNUSED)
{
	assert_contains(run_victim("calls/unset sent bug", NULL)->err,
			"1 byte that was never written, at offset 5 of an 8-byte block");
}

static void unset_bytes_can_be_ignored(void **state G_GNUC_UNUSED)
{
	assert_clean(run_victim("calls/unset strings bug", "--unset=no"));
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(output_is_located_exactly),
					    harness_test(unset_bytes_can_be_ignored) };

	return RUN_TABLE(listings, check_listing) + RUN_TABLE(cases, check_twins) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
