/* Names and lines, whichever way a program was built, and never from the wrong file. */
#include "tests/support/harness.h"

#define SOURCE "tests/victims/report/names.cc"
#define SPLIT \
	"objcopy --only-keep-debug t t.debug && strip t && objcopy --add-gnu-debuglink=t.debug t"

static const struct build {
	const char *name, *compiler, *flags, *afterwards;
} builds[] = {
	{ "gcc", "g++", "-O0", "true" },
	{ "gcc optimised, DWARF 4, not PIE", "g++", "-O2 -gdwarf-4 -no-pie", "true" },
	{ "gcc LTO", "g++", "-O2 -flto", "true" },
	{ "gcc split DWARF", "g++", "-O2 -gsplit-dwarf", "true" },
	{ "no build id, compressed", "g++", "-O2 -gz -Wl,--build-id=none", "true" },
	{ "discarded code", "g++", "-DWITH_UNUSED -ffunction-sections -Wl,--gc-sections", "true" },
	{ "separate debug file", "g++", "-O2", SPLIT },
	{ "clang", "clang++", "-O2", "true" },
	{ "clang split DWARF", "clang++", "-O2 -gsplit-dwarf", "true" },
};

static void build(const char *compiler, const char *flags, const char *afterwards)
{
	require_program(compiler);
	assert_status(run_shell("%s -g %s -c -o t.o \"$SRCDIR/" SOURCE
				"\" && %s -g %s -o t t.o && %s",
				compiler, flags, compiler, flags, afterwards),
		      0);
}

static void assert_frame(const json_t *frame, const char *function, const char *marker)
{
	assert_true(g_str_has_prefix(json_text_at(frame, "function"), function));
	assert_true(g_str_has_suffix(json_text_at(frame, "file"), "/" SOURCE));
	assert_int_equal(json_int_at(frame, "line"), marker_line(SOURCE, marker));
	assert_contains(json_text_at(frame, "source"), marker);
}

static void check_build(void **state)
{
	static char *first_fingerprint;
	const struct build *row = *state;

	build(row->compiler, row->flags, row->afterwards);

	const json_t *leak = assert_finding(RUN(.command = "./t"), "leak");
	const json_t *stack = json_at(leak, "stacks.alloc");

	assert_int_equal(json_array_size(stack), 4);
	assert_string_equal(json_text_at(stack, "0.function"), "malloc");
	assert_frame(json_at(stack, "1"), "shop::Cart::add", "add");
	assert_true(json_is_true(json_at(stack, "1.inlined")));
	assert_frame(json_at(stack, "2"), "shop::fill", "fill");
	assert_frame(json_at(stack, "3"), "main", "main");
	if (!first_fingerprint)
		first_fingerprint = g_strdup(json_text_at(leak, "fingerprint"));
	assert_string_equal(json_text_at(leak, "fingerprint"), first_fingerprint);
}

static const struct change {
	const char *name, *flags, *command, *note;
} changes[] = {
	{ "rebuilt", "", "g++ -g -O2 -o t \"$SRCDIR/" SOURCE "\"", "has changed since it ran" },
	{ "touched, no build id", "-Wl,--build-id=none", "touch -d 2001-01-01 t", "has changed" },
	{ "deleted", "", "rm t", "no longer exists" },
	{ "replaced by a pipe", "", "rm t && mkfifo t", "has changed" },
};

static void check_change(void **state)
{
	const struct change *row = *state;

	build("g++", row->flags, "true");

	const struct run *run = run_shell(
		"fencepost --records=r --log-file=first ./t; %s; fencepost report r", row->command);

	assert_status(run, STATUS_FINDINGS);
	assert_contains(run->err, "24 bytes", "in ??? (t+0x", row->note);
	assert_lacks(run->err, "names.cc");
}

static void edited_source_is_not_quoted(void **state G_GNUC_UNUSED)
{
	require_program("g++");

	const struct run *run = run_shell("cp \"$SRCDIR/" SOURCE "\" . && g++ -g -o t names.cc && "
					  "touch -d tomorrow names.cc && fencepost ./t");

	assert_contains(run->err, format_text("names.cc:%d", marker_line(SOURCE, "add")));
	assert_lacks(run->err, "@add");
}

static void symbols_serve_without_debug_information(void **state G_GNUC_UNUSED)
{
	build("g++", "-O2", "strip -g t");
	assert_contains(RUN(.command = "./t")->err, "> in shop::fill(int) (t+0x", "in main (t+0x",
			"build with -g");
}

static void debuginfod_is_not_asked(void **state G_GNUC_UNUSED)
{
	build("g++", "-O2 -Wl,--build-id=0x0123456789abcdef",
	      "mkdir -p buildid/0123456789abcdef && cp t buildid/0123456789abcdef/debuginfo && "
	      "strip t");

	const struct run *run =
		RUN(.command = "./t", .env = "DEBUGINFOD_URLS=\"file://$SCRATCH\" "
					     "DEBUGINFOD_CACHE_PATH=\"$SCRATCH/cache\"");

	assert_contains(run->err, "> in ??? (t+0x");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(debuginfod_is_not_asked),
		harness_test(edited_source_is_not_quoted),
		harness_test(symbols_serve_without_debug_information),
	};

	return RUN_TABLE(builds, check_build) + RUN_TABLE(changes, check_change) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
