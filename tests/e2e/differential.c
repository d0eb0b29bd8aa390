/* differential.c - translated code does what native code does, and is checked to the byte. */
#include "tests/support/harness.h"

#include "tests/support/sequences.h"

#define SOURCES "$SRCDIR/tests/victims/translate/"

enum { SEQUENCES = 300 };

/* Of the first process's module whose path ends so. */
static json_t *coverage_of(const struct run *run, const char *name)
{
	json_t *module;
	size_t i;

	json_array_foreach(
		json_at(run->json, "processes.0.coverage"), i,
		module) if (g_str_has_suffix(json_text_at(module, "module"), name)) return module;
	fail_run(run, "nothing of %s was translated", name);
}

static const struct trial {
	const char *name, *arguments, *options;
} trials[] = {
	{ "sequences", "80", "" },
	{ "sequences under a timer", "80 timer", "" },
	{ "sequences without unset bytes", "80 timer", "--unset=no" },
};

/* SEQUENCE_SEED tries others. */
static void check_sequences(void **state)
{
	const struct trial *trial = *state;
	const char *chosen = g_getenv("SEQUENCE_SEED");
	guint32 seed =
		(guint32)((chosen ? g_ascii_strtoull(chosen, NULL, 10) : 0) * G_N_ELEMENTS(trials) +
			  (size_t)(trial - trials));

	require_program("gcc");
	write_scratch("sequences.s", keep_for_case(write_sequences(seed, SEQUENCES), g_free));
	assert_status(run_shell("gcc -O1 -D_GNU_SOURCE -o twins " SOURCES "twins.c sequences.s"),
		      0);

	const struct run *run = RUN(.command = format_text("./twins %s", trial->arguments),
				    .options = format_text("--log-file=log %s", trial->options));
	assert_string_equal(run->out, "done\n");
	/* They do decide on unset bytes. */
	assert_int_equal(count_findings(run, NULL), count_findings(run, "uninitialized"));
	assert_true(json_int_at(coverage_of(run, "twins"), "translated") > SEQUENCES);
}

static const struct build {
	const char *command;
} builds[] = {
	{ "gcc -O0" },
	{ "gcc -O1 -no-pie -fno-pie" },
	{ "gcc -O2 -fcf-protection -fstack-clash-protection -fstack-protector-all" },
	{ "gcc -O3 -march=native -flto" },
	{ "gcc -Os -fno-plt -Wl,-z,noseparate-code" },
	{ "gcc -O2 -pg" },
	{ "gcc -O0 -pg -mfentry" },
	{ "gcc -O2 -mcmodel=large -fpatchable-function-entry=7,2" },
	{ "gcc -O2 -no-pie -fno-pie -Wl,--section-start=.text=0x10000000" },
	{ "clang -O0" },
	{ "clang -O1 -fcf-protection" },
	{ "clang -O2 -no-pie -fno-pie -fbasic-block-sections=all" },
	{ "clang -O3 -march=native" },
	{ "clang -Oz -flto" },
};

static void check_build(void **state)
{
	const struct build *build = *state;

	require_program(g_str_has_prefix(build->command, "gcc") ? "gcc" : "clang");
	assert_status(run_shell("%s -g -o kernels " SOURCES "kernels.c", build->command), 0);

	const char *expected = RUN(.command = "./kernels", .mode = RUN_NATIVE)->out;
	const struct run *run = RUN(.command = "./kernels");
	assert_clean(run);
	assert_string_equal(run->out, expected);
	assert_int_equal(json_int_at(coverage_of(run, "kernels"), "native"), 0);

	run = RUN(.command = "./kernels bug");
	assert_stack_at(run, assert_finding(run, "overflow"), "error", "past");
}

static void good_accesses_at_the_edges_pass(void **state G_GNUC_UNUSED)
{
	assert_clean(run_victim("translate/edges clean", "--guard=none"));
}

static void each_bad_access_at_the_edges_is_reported(void **state G_GNUC_UNUSED)
{
	const struct run *run = run_victim("translate/edges bug", "--guard=none --log-file=log");
	json_int_t reported = 0;
	json_t *finding;
	size_t i;

	json_array_foreach(json_at(run->json, "findings"), i, finding) reported +=
		json_int_at(finding, "count");
	assert_true(reported > 0);
	assert_int_equal(reported, g_ascii_strtoll(run->out, NULL, 10));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(good_accesses_at_the_edges_pass),
		harness_test(each_bad_access_at_the_edges_is_reported),
	};

	return RUN_TABLE(trials, check_sequences) + RUN_TABLE(builds, check_build) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
