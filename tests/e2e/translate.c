/* translate.c - programs that are hard to translate run as they do natively, and are still checked
 * or said not to be. */
#include "tests/support/harness.h"

#define SOURCES "$SRCDIR/tests/victims/translate/"
#define UNCHECKED "accesses not checked in "
enum { SKIPPED = 77 };

static const struct hazard {
	const char *victim;
	const char *gap; /* what the summary says went unchecked */
	bool blind;	 /* so that the bug after the case is missed */
	const char *limit;
} hazards[] = {
	{ "signals-O2 fault", .gap = NULL },
	{ "signals-O2 throw", .gap = NULL },
	{ "signals-O2 cancel", .gap = NULL },
	{ "signals-O2 exit", .gap = NULL },
	{ "signals-O2 setcontext", .gap = "1 function" },
	{ "signals-O2 step", .gap = "1 function" },
	{ "signals-O2 crowd", .gap = NULL },
	{ "signals-O2 tiny-stack", .gap = "no room" },
	{ "signals-static throw", .gap = NULL },
	{ "code-O2 mock", .gap = NULL },
	{ "code-O2 mock-by-number", .gap = NULL },
	{ "code-O2 mock-for-good", .gap = "1 function" },
	{ "code-O2 mock-through-file", .gap = "functions", true },
	{ "code-O2 harden", .gap = NULL },
	{ "code-O2 mdwe", .gap = NULL },
	{ "code-O2 mdwe-inherited", .gap = "code-O2 (", true },
	{ "code-O2 seccomp", .gap = NULL },
	{ "code-O2 map-in-shadow", .gap = NULL },
	{ "code-O2 map-over-shadow", .gap = "no room", true },
	{ "assembly all", .gap = "2 functions" },
	{ "assembly wrapper", .gap = "1 function" }, /* first_entry */
	{ "code-O2 rseq", .gap = "1 function" },
	{ "code-O2 zydis", .gap = NULL },
	{ "code-O2 plugins", .gap = NULL },
	{ "code-O2 reload", .gap = NULL },
	{ "code-O2 plugins", .limit = "-s unlimited" },
	{ "code-O2 map-in-shadow", .gap = "no room", true, "-v 2000000" },
};

static const struct run *run_hazard(const struct hazard *hazard, enum run_mode mode, bool bug)
{
	const struct run *run = run_shell("ulimit %s || exit %d; exec %s $VICTIMS/translate/%s %s",
					  hazard->limit ? hazard->limit : "-c 0", SKIPPED,
					  mode == RUN_NATIVE ? "" : "fencepost --", hazard->victim,
					  bug ? "bug" : "");

	if (run->status == SKIPPED)
		skip();
	return run;
}

static void check_hazard(void **state)
{
	const struct hazard *hazard = *state;
	const struct run *native = run_hazard(hazard, RUN_NATIVE, false);
	/* `make platforms` also runs the victims under an older glibc than they were built for. */
	if (g_regex_match_simple("GLIBC_.* not found", native->err, 0, 0))
		skip();

	const struct run *run = run_hazard(hazard, RUN_CLI, false);

	assert_status(native, 0);
	assert_status(run, 0);
	assert_string_equal(run->out, native->out);
	if (hazard->gap)
		assert_contains(run->err, UNCHECKED, hazard->gap);
	else
		assert_lacks(run->err, UNCHECKED);
	if (hazard->blind)
		return;
	run = run_hazard(hazard, RUN_CLI, true);
	assert_status(run, STATUS_FINDINGS);
	assert_contains(run->err, "read of 1 byte just past the end", "read_at");
}

static void another_namespace_runs_as_natively(void **state G_GNUC_UNUSED)
{
	assert_string_equal(run_victim("translate/code-O2 dlmopen", "")->out,
			    RUN(.victim = "translate/code-O2 dlmopen", .mode = RUN_NATIVE)->out);
}

static void plugins_are_checked_from_their_constructors_on(void **state G_GNUC_UNUSED)
{
	const struct run *run = RUN(.victim = "translate/code-O2 plugins", .env = "PLUGIN_BUG=1");

	assert_stack_at(run, assert_finding(run, "overflow"), "error", "constructor");
	assert_contains(run->err, "prepare", "plugin.c");
}

/* The interpreter is the system's, and libc's own sigaction() is not ours. */
static void earlier_handlers_are_wrapped_for_a_plugin(void **state G_GNUC_UNUSED)
{
	require_program("/usr/bin/python3");
	write_scratch("host.py", "import ctypes, os, struct\n"
				 "libc = ctypes.CDLL('libc.so.6')\n"
				 "def handler():\n"
				 "    action = ctypes.create_string_buffer(256)\n"
				 "    libc.sigaction(28, None, action)\n"
				 "    return action[:8]\n"
				 "libc.signal(28, libc.getpid)\n"
				 "before = handler()\n"
				 "ctypes.CDLL(os.environ['VICTIMS'] + '/translate/plugin.so')\n"
				 "os.kill(os.getpid(), 28)\n"
				 "print(handler() != before)\n");

	const struct run *run = RUN(.command = "/usr/bin/python3 host.py");
	assert_clean(run);
	assert_string_equal(run->out, "True\n");
}

static void code_without_unwind_tables_is_counted(void **state G_GNUC_UNUSED)
{
	const struct run *run = run_victim("translate/untabled", "");

	assert_clean(run);
	assert_contains(run->err, UNCHECKED, "untabled", "unwind tables");
}

static void gprof_gets_its_samples(void **state G_GNUC_UNUSED)
{
	require_program("gcc");
	require_program("gprof");
	write_scratch("busy.c", "#include <stdlib.h>\n#include <time.h>\n"
				"int main(void) { int *count = calloc(1, sizeof(int));\n"
				"while (clock() < CLOCKS_PER_SEC / 5) for (*count = 0; *count < "
				"1000000;) ++*count;\n"
				"free(count); }\n");
	assert_status(run_shell("gcc -pg -o busy busy.c"), 0);
	assert_clean(RUN(.command = "./busy"));
	assert_contains(run_shell("gprof -b -p busy")->out, " main\n");
}

static const struct language {
	const char *compiler, *arguments;
} languages[] = {
	{ "rustc", SOURCES "bug.rs" },
	{ "rustc", "-O " SOURCES "bug.rs" },
	{ "gfortran", SOURCES "bug.f90" },
	{ "gfortran", "-O2 " SOURCES "bug.f90" },
};

static void check_language(void **state)
{
	const struct language *language = *state;

	require_program(language->compiler);
	assert_status(run_shell("%s -g -o bug %s", language->compiler, language->arguments), 0);

	const struct run *run = RUN(.command = "./bug");
	assert_clean(run);
	assert_string_equal(run->out, RUN(.command = "./bug", .mode = RUN_NATIVE)->out);

	run = RUN(.command = "./bug bug");
	assert_int_equal(count_findings(run, NULL), 1);
	assert_contains(run->err, "just past the end", "translate/bug.");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(another_namespace_runs_as_natively),
		harness_test(plugins_are_checked_from_their_constructors_on),
		harness_test(earlier_handlers_are_wrapped_for_a_plugin),
		harness_test(gprof_gets_its_samples),
		harness_test(code_without_unwind_tables_is_counted),
	};

	return RUN_TABLE(hazards, check_hazard) + RUN_TABLE(languages, check_language) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
