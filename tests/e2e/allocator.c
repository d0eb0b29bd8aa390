/* allocator.c - each allocator entry point keeps glibc's rules, with and without guard pages. */
#include "tests/support/harness.h"

static const struct rule {
	const char *name;
	const char *kind; /* of the findings, if there are any */
	int status;
	bool not_in_glibc, reads_fill;
} rules[] = {
	{ .name = "plain" },
	{ .name = "zeroed" },
	{ .name = "resized" },
	{ .name = "aligned" },
	{ .name = "errno-kept" },
	{ .name = "too-much" },
	{ .name = "libc-names" },
	{ "negative", .kind = "bad-argument" },
	{ "product-overflows", .kind = "bad-argument" },
	{ "bad-alignment", .kind = "bad-argument" },
	{ "resized-to-nothing", .kind = "bad-argument" },
	{ "newer-and-older-names", .not_in_glibc = true },
	{ "filled-and-exact", .not_in_glibc = true, .reads_fill = true },
	{ "filled-and-exact", "uninitialized", STATUS_FINDINGS, .not_in_glibc = true },
	{ "wrong-alignment-at-release", "size-mismatch", STATUS_FINDINGS, .not_in_glibc = true },
};

static void check_rule(void **state)
{
	static const char *const layouts[] = { "", "--guard=none", "--guard=all --guard-side=after",
					       "--guard=all --guard-side=before" };
	const struct rule *rule = *state;
	const char *victim = format_text("allocator/rules %s", rule->name);

	if (!rule->not_in_glibc)
		assert_status(RUN(.victim = victim, .mode = RUN_NATIVE), 0);
	for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
		const struct run *run =
			run_victim(victim, format_text("%s %s", layouts[i],
						       rule->reads_fill ? "--unset=no" : ""));

		assert_status(run, rule->status);
		if (rule->kind)
			assert_finding(run, rule->kind);
		else if (json_at(run->json, "findings.0"))
			fail_run(run, "expected no finding");
	}
}

int main(void)
{
	return RUN_TABLE_ON_BOTH_BACKENDS(rules, check_rule) > 0;
}
