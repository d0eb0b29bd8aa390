/* The objects of a pool of <fencepost.h> are checked like blocks, and the pool is not accused. */
#include "tests/support/harness.h"

static const struct pool_case {
	const char *name, *kind, *alloc_at, *free_at;
} cases[] = {
	{ "overflow", "overflow", "take", NULL },
	{ "static-overflow", "overflow", "take", NULL },
	{ "copy", "overflow", "take", NULL },
	{ "late", "use-after-free", "take", "give" },
	{ "inlined", "use-after-free", NULL, NULL },
	{ "header", "overflow", NULL, NULL },
	{ "reuse", "use-after-free", "take", "give" },
};

static void check_twins(void **state)
{
	const struct pool_case *row = *state;

	for (int optimised = 0; optimised <= 1; optimised++) {
		const char *victim =
			format_text("interop/pools%s %s", optimised ? "-O2" : "", row->name);

		assert_clean(run_victim(victim, NULL));

		const struct run *run = run_victim(format_text("%s bug", victim), NULL);
		const json_t *finding = assert_finding(run, row->kind);

		assert_int_equal(count_findings(run, NULL), 1);
		assert_contains(run->err, "21-byte block", "in pool \"nodes\"");
		assert_stack_at(run, finding, "error", row->name);
		if (row->alloc_at)
			assert_stack_at(run, finding, "alloc", row->alloc_at);
		if (row->free_at)
			assert_stack_at(run, finding, "free", row->free_at);
	}
}

int main(void)
{
	return RUN_TABLE(cases, check_twins);
}
