/* Suppression files from Valgrind, from the distribution and from fencepost itself. */
#include "tests/support/harness.h"

#include <glob.h>

#define EVERY_BUG "formats/bugs zoo leak list misuse overflow"

static void valgrinds_own_entries_work(G_GNUC_UNUSED void **state)
{
	require_program("valgrind");
	run_shell("valgrind -q --leak-check=full --gen-suppressions=all \"$VICTIMS\"/" EVERY_BUG
		  " 2>&1 | sed -n 's/.*{$/{/; /^{/,/^}/p' >made.supp");
	assert_true(g_regex_match_simple("fun:(posix_)?memalign", read_scratch("made.supp"), 0, 0));

	const struct run *run = run_victim(EVERY_BUG, "--suppressions=made.supp");

	assert_clean(run);
	assert_int_equal(json_array_size(json_at(run->json, "findings")), 0);
}

static void generated_entries_round_trip(G_GNUC_UNUSED void **state)
{
	assert_status(run_victim(EVERY_BUG " late hostile", "--gen-suppressions=made.supp"),
		      STATUS_FINDINGS);
	assert_clean(run_victim(EVERY_BUG " late hostile", "--suppressions=made.supp"));

	const struct run *run = run_victim(EVERY_BUG " other-leak", "--suppressions=made.supp");

	assert_int_equal(count_findings(run, NULL), 1);
	assert_stack_at(run, assert_finding(run, "leak"), "alloc", "other");
}

static void distribution_files_hide_nothing_of_ours(G_GNUC_UNUSED void **state)
{
	g_autoptr(GString) options = g_string_new(NULL);
	glob_t files;

	if (glob("/usr/{lib,libexec,share/glib-2.0}/valgrind/*.supp", GLOB_BRACE, NULL, &files) !=
	    0)
		skip();
	for (size_t i = 0; i < files.gl_pathc; i++) {
		/* Debian 13 has one for Arm, which is meant to match any stack. */
		if (!strstr(files.gl_pathv[i], "armhf"))
			g_string_append_printf(options, " --suppressions=%s", files.gl_pathv[i]);
	}
	globfree(&files);
	assert_int_equal(count_findings(run_victim(EVERY_BUG, options->str), NULL),
			 count_findings(run_victim(EVERY_BUG, ""), NULL));
}

static void suppressed_leak_covers_what_it_holds(G_GNUC_UNUSED void **state)
{
	write_scratch("known", "{\nlist\nMemcheck:Leak\nmatch-leak-kinds: definite\n"
			       "fun:malloc\nfun:lose_list\n}\nleak:never_called\n");

	const struct run *run = run_victim("formats/bugs list", "--suppressions=known");

	assert_clean(run);
	assert_contains(run->err, "unused");
}

static void bad_file_stops_the_run(G_GNUC_UNUSED void **state)
{
	static const char *const rows[][2] = {
		{ "bad", "bad:3: unknown kind 'Laek'" },
		{ "absent", "absent: cannot read suppressions: No such file" },
		{ ".", ".: cannot read suppressions: Is a directory" },
	};

	write_scratch("bad", "{\nname\nMemcheck:Laek\nfun:f\n}\n");
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		const struct run *run =
			run_victim("formats/bugs", format_text("--suppressions=%s", rows[i][0]));

		assert_status(run, STATUS_UNCHECKED);
		assert_string_equal(run->out, "");
		assert_contains(run->err, rows[i][1]);
	}
}

static void a_file_in_use_is_not_overwritten(G_GNUC_UNUSED void **state)
{
	write_scratch("ours", "leak:written_by_hand\n");

	const struct run *run =
		run_victim("formats/bugs", "--suppressions=ours --gen-suppressions=./ours");

	assert_status(run, STATUS_UNCHECKED);
	assert_contains(run->err, "cannot write ./ours: ", "suppressions");
	assert_string_equal(read_scratch("ours"), "leak:written_by_hand\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(a_file_in_use_is_not_overwritten),
		harness_test(valgrinds_own_entries_work),
		harness_test(generated_entries_round_trip),
		harness_test(distribution_files_hide_nothing_of_ours),
		harness_test(suppressed_leak_covers_what_it_holds),
		harness_test(bad_file_stops_the_run),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
