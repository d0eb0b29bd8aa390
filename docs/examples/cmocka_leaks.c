/* Fails the one cmocka case that leaks. Without fencepost, all three pass.
 *
 *   cc -g cmocka_leaks.c $(pkg-config --cflags --libs fencepost cmocka)
 *   fencepost ./a.out
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <fencepost.h>

/* Defines name_checked(), which runs a case and then looks for its leaks. A teardown function
 * would do too, but cmocka shows its failure as an error of the fixture. */
#define CHECK_LEAKS(name)                                         \
	static void name##_checked(void **state)                  \
	{                                                         \
		fencepost_mark_t mark = fencepost_mark();         \
		name(state);                                      \
		assert_int_equal(fencepost_leaks_since(mark), 0); \
	}

static char *join(const char *left, const char *right)
{
	size_t size = strlen(left) + strlen(right) + 1;
	char *joined = malloc(size);

	assert_non_null(joined);
	snprintf(joined, size, "%s%s", left, right);
	return joined;
}

static void joins_words(void **state)
{
	char *joined = join("fence", "post");

	(void)state;
	assert_string_equal(joined, "fencepost");
	free(joined);
}
CHECK_LEAKS(joins_words)

static void forgets_the_result(void **state)
{
	(void)state;
	assert_string_equal(join("gate", "post"), "gatepost");
} /* NOLINT(clang-analyzer-unix.Malloc): the leak to be found */
CHECK_LEAKS(forgets_the_result)

static void joins_nothing(void **state)
{
	char *joined = join("", "");

	(void)state;
	assert_string_equal(joined, "");
	free(joined);
}
CHECK_LEAKS(joins_nothing)

int main(void)
{
	const struct CMUnitTest tests[] = {
		{ .name = "joins_words", .test_func = joins_words_checked },
		{ .name = "forgets_the_result", .test_func = forgets_the_result_checked },
		{ .name = "joins_nothing", .test_func = joins_nothing_checked },
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
