/* table.c - turn the rows of a table into cmocka cases. */
#include "tests/support/harness.h"

#include <sys/mman.h>
#include <unistd.h>

enum { GUARD_INSTALL_ADVICE = 102 };

static const char *backend = "";

const char *backend_option(void)
{
	return backend;
}

bool kernel_has_guard_regions(void)
{
	size_t size = getpagesize();
	void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	bool works = madvise(page, size, GUARD_INSTALL_ADVICE) == 0;

	munmap(page, size);
	return works;
}

int run_table(const char *name, const void *rows, size_t count, size_t row_size,
	      CMUnitTestFunction check)
{
	g_autofree struct CMUnitTest *tests = g_new0(struct CMUnitTest, count);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < count; i++) {
		const char *const *row = (const void *)((const char *)rows + i * row_size);
		char *label = g_strchomp(g_strdup_printf("%s[%zu] %s %s", name, i, *row, backend));

		g_ptr_array_add(names, label);
		tests[i] = (struct CMUnitTest){ .name = label,
						.test_func = check,
						.teardown_func = end_case,
						.initial_state = (void *)row };
	}
	cmocka_set_test_filter(g_getenv("TEST_FILTER"));
	return _cmocka_run_group_tests(name, tests, count, NULL, NULL);
}

static void skip_case(void **state G_GNUC_UNUSED)
{
	skip();
}

int run_table_on_both_backends(const char *name, const void *rows, size_t count, size_t row_size,
			       CMUnitTestFunction check)
{
	backend = "--guard-method=madvise";
	int failed = run_table(name, rows, count, row_size,
			       kernel_has_guard_regions() ? check : skip_case);

	backend = "--guard-method=mprotect";
	failed += run_table(name, rows, count, row_size, check);
	backend = "";
	return failed;
}

static void check_finding(const struct run *run, const struct e2e_case *row)
{
	const json_t *finding = assert_finding(run, row->kind);

	if (count_findings(run, NULL) > count_findings(run, row->kind))
		fail_run(run, "expected no gating finding but %s", row->kind);
	if (row->error_at)
		assert_stack_at(run, finding, "error", row->error_at);
	if (row->alloc_at)
		assert_stack_at(run, finding, "alloc", row->alloc_at);
	if (row->free_at)
		assert_stack_at(run, finding, "free", row->free_at);
}

void check_case(void **state)
{
	const struct e2e_case *row = *state;
	const struct run *run =
		RUN(.victim = row->victim, .options = row->options, .mode = row->mode);

	assert_status(run, row->status);
	assert_in_order(run->err, row->report);
	if (row->absent)
		assert_lacks(run->err, row->absent);
	if (row->out)
		assert_string_equal(run->out, row->out);
	if (row->kind)
		check_finding(run, row);
}
