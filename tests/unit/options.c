/* options.c - parsing, selection of programs, and the manual's agreement with the table. */
#include "tests/support/harness.h"

#include "lib/options/select.h"
#include "lib/options/table.h"
#include "report/launch/environment.h"

#include <string.h>

#define CLASS(id) (1U << FP_LEAK_##id)

static struct fp_options parsed(const char *text)
{
	struct fp_options options = fp_option_defaults;
	struct fp_option_error error;

	if (!fp_options_parse(&options, text, &error))
		fail_msg("%s: %s", text, error.text);
	return options;
}

static void reads_numbers_and_sizes(void **state)
{
	(void)state;
	assert_int_equal(parsed("--fill=0xaB").fill, 0xAB);
	assert_int_equal(parsed("--frames=010").frames, 10);
	assert_int_equal(parsed("--frames 7").frames, 7);
	assert_int_equal(parsed("--quarantine=0").quarantine, 0);
	assert_int_equal(parsed("--quarantine=64k").quarantine, 64 * FP_KIB);
	assert_int_equal(parsed("--quarantine=3MiB").quarantine, 3 * FP_MIB);
	assert_int_equal(parsed("--quarantine=2G").quarantine, 2048 * FP_MIB);
}

static void later_options_win(void **state)
{
	(void)state;
	assert_int_equal(parsed("--guard=all --guard=none").guard, FP_GUARD_NONE);
	assert_true(parsed("-q").quiet);
	assert_false(parsed("--quiet --quiet=no").quiet);
}

static void lists_the_gating_classes(void **state)
{
	(void)state;
	assert_int_equal(parsed("--leaks=all").leaks, (1U << FP_LEAK_COUNT) - 1);
	assert_int_equal(parsed("--leaks=none").show_leaks, CLASS(DEFINITE) | CLASS(INDIRECT));
	assert_int_equal(parsed("--show-leaks=none --leaks=none").show_leaks, 0);
	assert_int_equal(parsed("--show-leaks=reachable --leaks=possible").show_leaks,
			 CLASS(REACHABLE) | CLASS(POSSIBLE));
}

static void unquotes_as_the_shell(void **state)
{
	(void)state;
	struct fp_list skip =
		parsed(" --skip='a b'\t\"--skip=c\\\"\\d\"\r\n--skip=e\\ 'f\\' ").skip;

	assert_int_equal(skip.count, 3);
	assert_string_equal(skip.items[0], "a b");
	assert_string_equal(skip.items[1], "c\"\\d");
	assert_string_equal(skip.items[2], "e f\\");
}

static void hands_down_what_processes_need(void **state)
{
	(void)state;
	struct fp_options given =
		parsed("--guard-side=before --exact --fill=0 --leaks=possible "
		       "--skip=\"it's *\" --focus=ab12 --json=out --rerun-timeout=3");
	struct fp_options got = parsed(keep_for_case(fp_inherited_options(&given), g_free));

	assert_int_equal(got.guard_side, FP_SIDE_BEFORE);
	assert_true(got.exact);
	assert_int_equal(got.fill, 0);
	assert_int_equal(got.leaks, given.leaks);
	assert_int_equal(got.show_leaks, given.show_leaks);
	assert_string_equal(got.skip.items[0], "it's *");
	assert_string_equal(got.focus, "ab12");
	assert_int_equal(got.json.count + got.rerun_timeout, 0);
	assert_string_equal(keep_for_case(fp_inherited_options(&fp_option_defaults), g_free), "");
}

/* "(default ...)" in a line of help, or NULL. */
static const char *stated_default(const struct fp_option *option)
{
	return option->help ? strstr(option->help, "(default ") : NULL;
}

static void help_states_true_defaults(void **state)
{
	(void)state;
	for (size_t i = 0; i < fp_option_count; i++) {
		const struct fp_option *option = &fp_option_table[i];
		const char *stated = stated_default(option);

		if (!stated || !option->inherited)
			continue;
		stated += strlen("(default ");

		struct fp_options options = parsed(
			format_text("--%s=%.*s", option->name, (int)strlen(stated) - 1, stated));
		assert_string_equal(keep_for_case(fp_inherited_options(&options), g_free), "");
	}
}

static void manual_has_each_option(void **state)
{
	(void)state;
	const char *page = run_shell("cat \"$SRCDIR/man/fencepost.1\"")->out;
	char **items =
		keep_for_case(g_strsplit(page, "\n.It Fl -", -1), (GDestroyNotify)g_strfreev);

	for (size_t i = 0; i < fp_option_count; i++) {
		const struct fp_option *option = &fp_option_table[i];

		if (!option->help)
			continue;
		assert_non_null(*++items);
		assert_string_equal(
			format_text("%.*s", (int)strcspn(*items, "\n"), *items),
			option->value ? format_text("%s Ns = Ns Ar %s", option->name, option->value)
				      : option->name);
		if (stated_default(option))
			assert_contains(*items, stated_default(option));
	}
	assert_null(items[1]);
}

static const struct refusal {
	const char *text, *message;
} refusals[] = {
	{ "--gaurd=all", "unknown option '--gaurd'; did you mean '--guard'?" },
	{ "--supp=x", "did you mean '--suppressions'?" },
	{ "-json=x", "did you mean '--json'?" },
	{ "--guard=al", "bad value 'al' for --guard: expected auto|all|none; did you mean 'all'?" },
	{ "--leaks=definite,posible", "did you mean 'possible'?" },
	{ "--leaks=definite,", "bad value" },
	{ "--frames=0", "from 1 to 256" },
	{ "--frames=257", "from 1 to 256" },
	{ "--fill=-1", "from 0 to 255" },
	{ "--break-at=18446744073709551617", "expected a number" },
	{ "--quarantine=1X", "expected a size" },
	{ "--quarantine=17179869184G", "expected a size" },
	{ "--focus=xyz", "hexadecimal" },
	{ "--json", "needs a value" },
	{ "--json=", "needs a value" },
	{ "--json --quiet", "needs a value" },
	{ "--exact=maybe", "expected no|yes" },
	{ "--skip='open", "quote is not closed" },
};

static void check_refusal(void **state)
{
	const struct refusal *row = *state;
	struct fp_options options = fp_option_defaults;
	struct fp_option_error error;

	assert_false(fp_options_parse(&options, row->text, &error));
	assert_contains(error.text, row->message);
}

static const struct selection {
	const char *options;
	bool wanted; /* of /src/tests/check_a, run as ./run-a */
} selections[] = {
	{ "--only=check_*", true }, { "--only=run-?", true },
	{ "--only=tests/*", true }, { "--only=/src/*", true },
	{ "--only=test*", false },  { "--only=x --only=check_a", true },
	{ "--skip=check", true },   { "--only=check_* --skip=*_a", false },
};

static void check_selection(void **state)
{
	const struct selection *row = *state;
	struct fp_options options = parsed(row->options);
	struct fp_program_names names = { "/src/tests/check_a", "./run-a" };

	assert_int_equal(fp_select_wanted(&options, names), row->wanted);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(reads_numbers_and_sizes),
		harness_test(later_options_win),
		harness_test(lists_the_gating_classes),
		harness_test(unquotes_as_the_shell),
		harness_test(hands_down_what_processes_need),
		harness_test(help_states_true_defaults),
		harness_test(manual_has_each_option),
	};

	return cmocka_run_group_tests(tests, NULL, NULL) + RUN_TABLE(refusals, check_refusal) +
	       RUN_TABLE(selections, check_selection);
}
