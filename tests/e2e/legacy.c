/* Baselines and suppressions that release 0.1.0 wrote excuse the same bugs, and no others.
 *
 * tests/data/legacy/ has its --json and --gen-suppressions for victims/report/legacy.c: "late" with
 * --guard=none, where it found most writes by their damage, and "guard" with --guard=all
 * --guard-side=after, where it found the first access to each block. "stray" is for
 * victims/report/stray.c, with --guard=none.
 */
#include "tests/support/harness.h"

#define WRITES "fence-at-free fence-at-exit increment write-freed copy-past lose"

static const struct legacy_case {
	const char *bugs, *stored, *options;
	const char *gating; /* the function of the one finding that is new, if any */
} cases[] = {
	{ WRITES, "late", .options = "" },
	{ WRITES, "late", .options = "--access=none --guard=none" },
	{ WRITES, "late", .options = "--access=none --guard=all --guard-side=after" },
	{ WRITES " read-freed read-past", "guard", .options = "" },
	{ WRITES " read-freed read-past", "guard",
	  .options = "--access=none --guard=all --guard-side=after" },
	{ "follow-freed", "late", .options = "" },
	{ "follow-freed", "guard", .options = "" },
	{ "write", "stray", .options = "" },
	{ "call", "stray", .options = "" },
	{ "follow-unset", "late", .options = "" },
	{ WRITES " fresh", "late", .options = "", "fresh" },
	{ WRITES " fresh", "guard", .options = "", "fresh" },
	{ WRITES " read-past", "late", .options = "--guard=all --guard-side=after", "read_past" },
};

static void check(const struct legacy_case *row, const char *option, const char *suffix)
{
	const struct run *run = run_victim(
		format_text("report/%s %s", g_str_equal(row->stored, "stray") ? "stray" : "legacy",
			    row->bugs),
		format_text("%s --%s=\"$SRCDIR/tests/data/legacy/%s.%s\"", row->options, option,
			    row->stored, suffix));

	if (count_findings(run, NULL) != (row->gating != NULL))
		fail_run(run, "%zu findings gate", count_findings(run, NULL));
	if (row->gating)
		assert_contains(run->err, format_text("> in %s ", row->gating));
}

static void check_baseline(void **state)
{
	check(*state, "baseline", "json");
}

static void check_suppressions(void **state)
{
	check(*state, "suppressions", "supp");
}

int main(void)
{
	return RUN_TABLE(cases, check_baseline) + RUN_TABLE(cases, check_suppressions);
}
