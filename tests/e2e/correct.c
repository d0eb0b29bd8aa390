/* correct.c - no compiler's build of a correct program is accused of using unset values. */
#include "tests/support/harness.h"

static const struct build {
	const char *name, *compiler;
} builds[] = {
	{ "gcc-O0", "gcc" },	 { "gcc-O1", "gcc" },	  { "gcc-O2", "gcc" },
	{ "gcc-O3", "gcc" },	 { "clang-O0", "clang" }, { "clang-O1", "clang" },
	{ "clang-O2", "clang" }, { "clang-O3", "clang" },
};

static void is_not_accused(void **state)
{
	static const char *const programs[] = { "partly-set", "fill-as-data", "library-types" };
	const struct build *build = *state;

	require_program(build->compiler);
	for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
		assert_clean(
			run_victim(format_text("correct/%s-%s", programs[i], build->name), ""));
}

int main(void)
{
	return RUN_TABLE(builds, is_not_accused) > 0;
}
