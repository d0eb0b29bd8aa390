/* What programs tell LeakSanitizer and AddressSanitizer. */
#include "tests/support/harness.h"

static const struct twin_case {
	const char *name, *kind;
	const char *out, *bug_out;
} twins[] = {
	{ "ignore", "leak", "", "" },
	{ "disable", "leak", "", "" },
	{ "root", "leak", "", "" },
	{ "recoverable", "leak", "1 0 ", "1 1 " },
	{ "last-check", "leak", "", "" },
	{ "turn-off", "leak", "", "" },
	{ "suppress", "leak", "0 ", "1 " },
	{ "suppress-child", "leak", "", "" },
	{ "default-options", "leak", "", "" },
	{ "poison", "use-after-free", "2 64 ", "2 64 " },
	{ "poison-call", "overflow", "0 ", "1 " },
	{ "poison-part", "use-after-free", "", "" },
	{ "container", "use-after-free", "", "" },
};

static void check_twins(void **state)
{
	const struct twin_case *row = *state;
	const char *victim = format_text("interop/sanitizer %s", row->name);
	bool leak = strcmp(row->kind, "leak") == 0;

	write_scratch("known", "leak:make_cache\n");
	for (enum run_mode mode = RUN_CLI; mode <= RUN_PRELOAD; mode++) {
		const struct run *run = RUN(.victim = victim, .mode = mode);

		assert_clean(run);
		assert_string_equal(run->out, row->out);
		run = RUN(.victim = format_text("%s bug", victim), .mode = mode);
		assert_status(run, STATUS_FINDINGS);
		assert_string_equal(run->out, row->bug_out);
		if (mode == RUN_PRELOAD)
			continue;
		assert_int_equal(count_findings(run, NULL), 1);
		assert_stack_at(run, assert_finding(run, row->kind), leak ? "alloc" : "error",
				leak ? "cache" : row->name);
	}
}

static const struct options_case {
	const char *name, *options, *file;
	int status;
	const char *report;
} options[] = {
	{ "plain", "suppressions=known", "leak:make_cache", 0, "1 suppressed" },
	{ "among others", "a=b,suppressions=old:suppressions=\\\"known\\\" c", "leak:cache", 0,
	  "1 suppressed" },
	{ "saved on Windows", "suppressions=known", "\xEF\xBB\xBF# ours\r\n\r\nleak:cache\r\n", 0,
	  "1 suppressed" },
	{ "no match", "suppressions=known", "leak:make?cache", STATUS_FINDINGS, "1 leak" },
	{ "missing", "suppressions=absent", "", STATUS_FINDINGS, "from absent: No such file" },
	{ "malformed", "suppressions=known", "\nlek:cache", STATUS_FINDINGS, "known:2: expected" },
};

/* Test runners set the variable for each test, inside the run. */
static void check_options(void **state)
{
	const struct options_case *row = *state;

	write_scratch("known", row->file);

	const struct run *run =
		RUN(.command = format_text(
			    "env \"LSAN_OPTIONS=%s\" \"$VICTIMS\"/interop/sanitizer leak",
			    row->options));

	assert_status(run, row->status);
	assert_contains(run->err, row->report);
}

static void an_unloaded_librarys_poison_is_gone(void **state)
{
	(void)state;
	require_program("cc");
	write_scratch("plugin.c",
		      "void __asan_poison_memory_region(void *, long) __attribute__((weak));\n"
		      "static long store[8], *volatile words = store;\n"
		      "void use(int i) { words[i] = 1; __asan_poison_memory_region(words, "
		      "sizeof(store)); }\n");
	write_scratch("host.c", "#include <dlfcn.h>\n"
				"int main(int argc, char **argv) { for (int i = 0; i < 2; i++) {\n"
				"	void *plugin = dlopen(\"./plugin.so\", RTLD_NOW);\n"
				"	((void (*)(int))dlsym(plugin, \"use\"))(i);\n"
				"	if (argc == 1) dlclose(plugin);\n"
				"} }\n");
	assert_status(run_shell("cc -shared -fPIC plugin.c -o plugin.so && cc host.c"), 0);
	assert_clean(RUN(.command = "./a.out"));
	assert_finding(RUN(.command = "./a.out keep"), "use-after-free");
}

static void no_whole_sanitizer_seems_present(void **state)
{
	(void)state;
	assert_string_equal(run_victim("interop/sanitizer probe", NULL)->out, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(an_unloaded_librarys_poison_is_gone),
					    harness_test(no_whole_sanitizer_seems_present) };

	return RUN_TABLE(twins, check_twins) + RUN_TABLE(options, check_options) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
