/* junit.c - JUnit XML, with a test case for each of the user's commands. */
#include "report/format/describe.h"
#include "report/format/format.h"
#include "report/format/markup.h"
#include "report/text/safe.h"

/* A finding that many commands share is written in full only this often, since services
 * limit a file's size. */
#define MAX_FULL_COPIES 3

struct mention {
	const struct fp_report_finding *finding;
	bool in_full;
};

/* The processes that ran one command line in one directory, forked children included. */
struct test_case {
	char *command; /* safe */
	const char *cwd;
	double seconds;
	bool scanned;	  /* for leaks, in any of them */
	GArray *mentions; /* struct mention */
	guint gating;	  /* of mentions */
};

struct suite {
	GPtrArray *cases;
	GHashTable *by_key;	/* directory and command -> case */
	GHashTable *by_process; /* struct fp_report_process -> case */
	GHashTable *same_name;	/* command -> how many cases have it */
};

static void free_case(void *data)
{
	struct test_case *test = data;

	g_array_unref(test->mentions);
	g_free(test->command);
	g_free(test);
}

static struct test_case *add_case(struct suite *suite, const char *command, const char *cwd)
{
	struct test_case *test = g_new0(struct test_case, 1);
	guint same_name = GPOINTER_TO_UINT(g_hash_table_lookup(suite->same_name, command));

	test->command = g_strdup(command);
	test->cwd = cwd;
	test->mentions = g_array_new(false, false, sizeof(struct mention));
	g_ptr_array_add(suite->cases, test);
	g_hash_table_insert(suite->same_name, test->command, GUINT_TO_POINTER(same_name + 1));
	return test;
}

static struct test_case *case_of(struct suite *suite, const struct fp_report_process *process)
{
	struct test_case *test = g_hash_table_lookup(suite->by_process, process);

	if (test)
		return test;

	g_autoptr(GString) command = g_string_new(NULL);

	fp_append_command(command, process->argv);
	if (command->len == 0)
		g_string_append(command, "(unknown command)");

	char *key = g_strconcat(command->str, "\n", process->cwd, NULL);

	test = g_hash_table_lookup(suite->by_key, key);
	if (!test)
		test = add_case(suite, command->str, process->cwd);
	g_hash_table_insert(suite->by_key, key, test);
	g_hash_table_insert(suite->by_process, (void *)process, test);
	test->seconds = MAX(test->seconds, process->seconds);
	test->scanned |= process->leak_scan != FP_SCAN_NONE;
	return test;
}

static void add_finding(struct suite *suite, const struct fp_report_finding *finding)
{
	static const char *const no_words[] = { NULL };
	static const struct fp_report_process unknown = { .argv = no_words };
	const GPtrArray *processes = finding->processes;
	guint copies = 0;

	for (guint i = 0; i < MAX(processes->len, 1); i++) {
		struct test_case *test =
			case_of(suite, processes->len > 0 ? processes->pdata[i] : &unknown);
		GArray *mentions = test->mentions;

		if (mentions->len > 0 &&
		    g_array_index(mentions, struct mention, mentions->len - 1).finding == finding)
			continue;

		struct mention mention = { finding, copies++ < MAX_FULL_COPIES };

		g_array_append_val(mentions, mention);
		test->gating += finding->gating;
	}
}

static void write_mentions(FILE *out, GString *xml, const struct test_case *test, bool gating)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < test->mentions->len; i++) {
		const struct mention *mention = &g_array_index(test->mentions, struct mention, i);

		if (mention->finding->gating != gating)
			continue;
		g_string_truncate(text, 0);
		if (mention->in_full) {
			fp_append_finding(text, mention->finding, false);
		} else {
			fp_append_title(text, mention->finding);
			g_string_append(text, "\n  the stacks are in the test case ");
			fp_append_command(text, ((const struct fp_report_process *)
							 mention->finding->processes->pdata[0])
							->argv);
			g_string_append_c(text, '\n');
		}
		g_string_append_c(text, '\n');
		fp_append_markup(xml, text->str);
		fp_flush(out, xml);
	}
}

static void write_failure(FILE *out, GString *xml, const struct test_case *test)
{
	const struct mention *first = &g_array_index(test->mentions, struct mention, 0);
	g_autoptr(GString) message = g_string_new(NULL);

	while (!first->finding->gating)
		first++;
	fp_append_title(message, first->finding);
	if (test->gating > 1)
		g_string_append_printf(message, ", and %u more", test->gating - 1);
	g_string_append_printf(xml, "      <failure type=\"%s\" message=\"",
			       fp_kind_names[first->finding->kind]);
	fp_append_markup(xml, message->str);
	g_string_append(xml, "\">");
	write_mentions(out, xml, test, true);
	g_string_append(xml, "</failure>\n");
}

static void append_time(GString *xml, double seconds)
{
	char number[G_ASCII_DTOSTR_BUF_SIZE];

	g_string_append_printf(xml, " time=\"%s\"",
			       g_ascii_formatd(number, sizeof(number), "%.3f", seconds));
}

static void write_case(FILE *out, GString *xml, const struct suite *suite,
		       const struct test_case *test)
{
	g_string_append(xml, "    <testcase classname=\"fencepost\" name=\"");
	fp_append_markup(xml, test->command);
	/* GitLab keeps only one of the cases that share a name. */
	if (GPOINTER_TO_UINT(g_hash_table_lookup(suite->same_name, test->command)) > 1) {
		g_string_append(xml, " in ");
		fp_append_text(xml, test->cwd);
	}
	g_string_append_c(xml, '"');
	append_time(xml, test->seconds);
	g_string_append(xml, ">\n");
	if (test->gating > 0)
		write_failure(out, xml, test);
	if (test->gating < test->mentions->len || !test->scanned) {
		g_string_append(xml, "      <system-out>");
		write_mentions(out, xml, test, false);
		g_string_append(xml, test->scanned ? "" : "It ended without a leak scan.\n");
		g_string_append(xml, "</system-out>\n");
	}
	g_string_append(xml, "    </testcase>\n");
	fp_flush(out, xml);
}

/* Stands for the run as a whole: it carries what went unchecked, and keeps a suite from being
 * empty, which Jenkins refuses. */
static void append_run_case(GString *xml, const struct fp_report *report)
{
	const GPtrArray *unchecked = report->unchecked;

	g_string_append(xml,
			"    <testcase classname=\"fencepost\" name=\"the whole run is checked\" "
			"time=\"0.000\">\n");
	if (unchecked->len > 0) {
		g_string_append(xml, "      <error type=\"unchecked\" message=\"");
		fp_append_text(xml, unchecked->pdata[0]);
		g_string_append(xml, "\">");
		for (guint i = 0; i < unchecked->len; i++) {
			fp_append_text(xml, unchecked->pdata[i]);
			g_string_append_c(xml, '\n');
		}
		g_string_append(xml, "</error>\n");
	}
	if (report->notes->len > 0) {
		g_string_append(xml, "      <system-out>");
		for (guint i = 0; i < report->notes->len; i++) {
			fp_append_text(xml, report->notes->pdata[i]);
			g_string_append_c(xml, '\n');
		}
		g_string_append(xml, "</system-out>\n");
	}
	g_string_append(xml, "    </testcase>\n");
}

static void write_suite(FILE *out, const struct suite *suite, const struct fp_report *report)
{
	const GPtrArray *unchecked = report->unchecked;
	bool run_case = unchecked->len > 0 || report->notes->len > 0 || suite->cases->len == 0;
	g_autoptr(GString) totals = g_string_new(NULL);
	g_autoptr(GString) xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
	guint failures = 0;
	double seconds = 0;

	for (guint i = 0; i < suite->cases->len; i++) {
		const struct test_case *test = suite->cases->pdata[i];

		failures += test->gating > 0;
		seconds += test->seconds;
	}
	g_string_printf(totals, "name=\"fencepost\" tests=\"%u\" failures=\"%u\" errors=\"%d\"",
			suite->cases->len + run_case, failures, unchecked->len > 0);
	append_time(totals, seconds);
	g_string_append_printf(xml, "<testsuites %s>\n  <testsuite %s skipped=\"0\">\n",
			       totals->str, totals->str);
	if (run_case)
		append_run_case(xml, report);
	for (guint i = 0; i < suite->cases->len; i++)
		write_case(out, xml, suite, suite->cases->pdata[i]);
	g_string_append(xml, "  </testsuite>\n</testsuites>\n");
	fp_flush(out, xml);
}

bool fp_write_junit(FILE *out, const struct fp_report *report,
		    G_GNUC_UNUSED const struct fp_options *options)
{
	g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(free_case);
	g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) by_process = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) same_name = g_hash_table_new(g_str_hash, g_str_equal);
	struct suite suite = { cases, by_key, by_process, same_name };

	for (guint i = 0; i < report->processes->len; i++) {
		const struct fp_report_process *process = report->processes->pdata[i];

		if (!process->system)
			case_of(&suite, process);
	}
	for (guint i = 0; i < report->findings->len; i++)
		add_finding(&suite, report->findings->pdata[i]);
	write_suite(out, &suite, report);
	return true;
}
