/* The recipes of docs/ci.md, under the real CTest, Meson and Automake. */
#include "tests/support/harness.h"

/* The outer make's variables would reach a make that a test starts. */
#define FRESH "unset MAKEFLAGS MAKELEVEL MFLAGS; cp \"$VICTIMS/formats/bugs\" .\n"

static void configure_ctest(const char *more, const char *options)
{
	write_scratch("CMakeLists.txt", format_text("cmake_minimum_required(VERSION 3.10)\n"
						    "project(demo NONE)\ninclude(CTest)\n"
						    "set(bugs ${CMAKE_SOURCE_DIR}/bugs)\n"
						    "add_test(clean ${bugs})\n"
						    "add_test(leaky ${bugs} leak %s)\n"
						    "add_test(wild ${bugs} overflow)\n",
						    more));
	assert_status(run_shell(FRESH "cmake -S . -B build -DMEMORYCHECK_TYPE=Valgrind "
				      "-DMEMORYCHECK_COMMAND=\"$(command -v fencepost-valgrind)\" "
				      "-DMEMORYCHECK_COMMAND_OPTIONS=\"%s\"",
				options),
		      0);
}

static const struct run *memcheck(void)
{
	return run_shell("cd build && ctest -T memcheck");
}

static void ctest_counts_defects(G_GNUC_UNUSED void **state)
{
	require_program("ctest");
	configure_ctest("", "");

	const struct run *run = memcheck();

	assert_int_not_equal(run->status, 0);
	assert_contains(run->out, "2 tests failed out of 3", "leaky", "Defects: 1", "wild",
			"Defects: 1", "IPW - 1", "Memory Leak - 1");
	assert_lacks(run->out, "Potential");
}

static void ctest_with_a_baseline(G_GNUC_UNUSED void **state)
{
	require_program("ctest");
	configure_ctest("", "-q --records=$PWD/records");
	assert_int_not_equal(memcheck()->status, 0);
	assert_status(run_shell("fencepost report --json=baseline.json records"), STATUS_FINDINGS);

	configure_ctest("", "-q --baseline=$PWD/baseline.json");

	const struct run *run = memcheck();

	assert_status(run, 0);
	assert_lacks(run->out, "Defects");

	configure_ctest("other-leak", "-q --baseline=$PWD/baseline.json");
	run = memcheck();
	assert_int_not_equal(run->status, 0);
	assert_contains(run->out, "1 tests failed out of 3", "Memory Leak - 1");
}

static void meson_wrapper(G_GNUC_UNUSED void **state)
{
	require_program("meson");
	require_program("ninja");
	write_scratch("meson.build",
		      "project('demo')\nbugs = find_program('bugs')\n"
		      "test('clean', bugs)\ntest('leaky', bugs, args: 'leak')\n"
		      "test('skipped', find_program('sh'), args: ['-c', 'exit 77'])\n");

	const struct run *run = run_shell(
		FRESH
		"meson setup build && meson test -C build --print-errorlogs --wrapper fencepost");

	assert_int_not_equal(run->status, 0);
	assert_contains(run->out, "leaky", "FAIL", "exit status 23", "24 bytes");
	assert_true(g_regex_match_simple("^Ok: +1 *$.*^Fail: +1 *$.*^Skipped: +1 *$", run->out,
					 G_REGEX_MULTILINE | G_REGEX_DOTALL, 0));
}

static void automake_log_compiler(G_GNUC_UNUSED void **state)
{
	require_program("autoreconf");
	write_scratch("configure.ac", "AC_INIT([demo], [1])\nAM_INIT_AUTOMAKE([foreign])\n"
				      "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n");
	write_scratch("Makefile.am", "TESTS = bugs leaky skipped\n");
	write_scratch("leaky", "#!/bin/sh\n./bugs leak | cat\n");
	write_scratch("skipped", "#!/bin/sh\nexit 77\n");
	assert_status(run_shell(FRESH "chmod +x leaky skipped; autoreconf -i && ./configure"), 0);

	const struct run *run = run_shell(FRESH "make check LOG_COMPILER=fencepost-valgrind");

	assert_int_not_equal(run->status, 0);
	assert_contains(run->out, "PASS: bugs", "FAIL: leaky", "SKIP: skipped");
	assert_contains(read_scratch("leaky.log"), "24 bytes in 1 blocks", "Command: ./bugs leak");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(ctest_counts_defects),
		harness_test(ctest_with_a_baseline),
		harness_test(meson_wrapper),
		harness_test(automake_log_compiler),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
