/* Building against the public headers as users do, and the examples in docs/examples. */
#include "tests/support/harness.h"

#define STRICT "-Wall -Wextra -pedantic -Wshadow -Wconversion -Wcast-qual -Wundef -Werror "
#define INCLUDES " -I\"$FENCEPOST_INCLUDE\" "

static const char user[] = "#define _CRTDBG_MAP_ALLOC\n"
			   "#include <fencepost/crtdbg.h>\n"
			   "#include <fencepost.h>\n"
			   "int use(void);\n"
			   "int use(void)\n"
			   "{\n"
			   "	struct fencepost_stats stats;\n"
			   "	fencepost_mark_t mark = fencepost_mark();\n"
			   "	void *block = malloc(8);\n"
			   "	_CrtSetReportFile(_CRT_WARN, _CRTDBG_FILE_STDOUT);\n"
			   "	_ASSERTE(_CrtCheckMemory());\n"
			   "	fencepost_pool_alloc(fencepost_pool_create(\"p\"), block, 8);\n"
			   "	fencepost_stats(&stats);\n"
			   "	return printf(\"%d\", fencepost_release(mark) == 1) < 0;\n"
			   "}\n";

/* Each script builds ./a.out from user.c and main.c. */
static const struct build_case {
	const char *name, *program, *script;
} builds[] = {
	{ "C89", "cc", "cc -std=c89 " STRICT INCLUDES "user.c main.c" },
	{ "C2x, no PIE", "cc",
	  "cc -std=c2x -O2 -fno-pie -no-pie " STRICT INCLUDES "user.c main.c" },
	{ "C++98", "c++", "c++ -std=c++98 " STRICT INCLUDES "-x c++ user.c main.c" },
	{ "C++20, LTO", "c++",
	  "c++ -std=c++20 -O2 -flto -Wold-style-cast " STRICT INCLUDES "-x c++ user.c main.c" },
	{ "Clang, C89", "clang", "clang -std=c89 -O2 " STRICT INCLUDES "user.c main.c" },
	{ "Clang, C++17", "clang++", "clang++ -std=c++17 " STRICT INCLUDES "-x c++ user.c main.c" },
	{ "shared library", "cc",
	  "cc -shared -fPIC -Wl,-z,defs -o libuser.so " INCLUDES
	  "user.c && cc main.c ./libuser.so" },
};

static void check_build(void **state)
{
	const struct build_case *row = *state;

	require_program(row->program);
	write_scratch("user.c", user);
	write_scratch("main.c", "int use(void);\nint main(void) { return use(); }\n");
	assert_status(run_shell("%s", row->script), 0);
	assert_string_equal(RUN(.command = "./a.out", .mode = RUN_NATIVE)->out, "0");

	const struct run *run = RUN(.command = "./a.out");
	assert_clean(run);
	assert_string_equal(run->out, "1");
}

static const struct example_case {
	const char *source, *compiler, *package;
	const char *verdicts[E2E_MAX_PARTS];
} examples[] = {
	{ "cmocka_leaks.c",
	  "cc",
	  "cmocka",
	  { "OK ] joins_words", "FAILED  ] forgets_the_result", "OK ] joins_nothing" } },
	{ "gtest_leaks.cc",
	  "c++",
	  "gtest",
	  { "OK ] Names.AreCopied", "FAILED  ] Names.AreForgotten", "OK ] Names.MayBeEmpty" } },
};

static void check_example(void **state)
{
	const struct example_case *row = *state;

	require_program(row->compiler);
	if (run_shell("pkg-config --exists %s", row->package)->status != 0)
		skip();
	assert_status(run_shell("%s -g" INCLUDES
				"\"$SRCDIR/docs/examples/%s\" $(pkg-config --cflags --libs %s)",
				row->compiler, row->source, row->package),
		      0);
	assert_status(RUN(.command = "./a.out", .mode = RUN_NATIVE), 0);

	const struct run *run = RUN(.command = "./a.out");
	assert_status(run, STATUS_FINDINGS);
	assert_in_order(run->out, row->verdicts);
	assert_int_equal(count_findings(run, NULL), 1);
}

static void pkg_config_survives_a_move(void **state)
{
	(void)state;
	require_program("cc");
	write_scratch("main.c", "#include <crtdbg.h>\n#include <fencepost.h>\n"
				"int main(void) { return fencepost_active(); }\n");
	const struct run *run = run_shell(
		"MAKEFLAGS= make -s -C \"$BUILDDIR\" DESTDIR=\"$SCRATCH/old\" install-pkgconfigDATA"
		" install-includeHEADERS install-pkgincludeHEADERS && mv old new &&"
		" export PKG_CONFIG_PATH=$(dirname \"$(find new -name fencepost.pc)\") &&"
		" cc main.c $(pkg-config --cflags --libs fencepost) && ./a.out");

	assert_status(run, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(pkg_config_survives_a_move) };

	return RUN_TABLE(builds, check_build) + RUN_TABLE(examples, check_example) +
		       cmocka_run_group_tests(tests, NULL, NULL) !=
	       0;
}
