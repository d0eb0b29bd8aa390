/* The text report gives each cause once, points at the user's line, and says how to get symbols. */
#include "tests/support/harness.h"

#include <string.h>

enum { TESTS = 40, MOST_LINES = 60 };

#define XMALLOC "void *xmalloc(size_t n)\n{\n\treturn malloc(n);\n}\n"
#define SHORT_DUP                                                                               \
	"char *xstrdup(const char *s)\n{\n\tchar *d = xmalloc(strlen(s));\n\treturn strcpy(d, " \
	"s);\n}\n"
#define FILL "void fill(char *d)\n{\n\tmemset(d, 1, 9);\n}\n"

static const struct suite {
	const char *name, *library, *test; /* each test has that body */
	int tests, entries;
	const char *report[E2E_MAX_PARTS + 1];
} suites[] = {
	{ "a missing + 1, read back by every test",
	  XMALLOC SHORT_DUP,
	  "char *s = xstrdup(\"name\");\nchar copy[9];\nmemcpy(copy, s, 5);\nfree(s);",
	  TESTS,
	  1,
	  { "write of 5 bytes at offset 0 of a 4-byte block, running 1 byte past its end",
	    "> in xstrdup", "    in xmalloc", "> in xstrdup", "79 other paths to the same cause",
	    "also in test_0 ", "1 error, reached by 80 paths" } },
	{ "one line, on the blocks of every test",
	  FILL,
	  "char *d = malloc(8);\nfill(d);\nfree(d);",
	  TESTS,
	  1,
	  { "> in fill", "39 other paths", "with a block from test_1 " } },
	{ "one line, on the blocks of two tests", FILL, "char *d = malloc(8);\nfill(d);\nfree(d);",
	  2, .entries = 2 },
	{ "one leak",
	  XMALLOC "void lose(void)\n{\n\tsink = (long)xmalloc(8);\n}\n",
	  "lose();",
	  TESTS,
	  1,
	  { "leak: 320 bytes in 40 blocks", "    in xmalloc", "> in lose", "through test_",
	    "1 leak (320 bytes)" } },
	{ "a leak in every test, behind one wrapper",
	  XMALLOC,
	  "sink = (long)xmalloc(8);",
	  TESTS,
	  TESTS,
	  { "index of the 40 entries", "  leak of 8 bytes in test_", "... and 20 more",
	    "40 leaks" } },
	{ "a constructor is no wrapper",
	  "struct node { int key; };\nstruct node *node_alloc(void)\n{\n\treturn malloc(4);\n}\n",
	  "sink = (long)node_alloc();",
	  2,
	  1,
	  { "> in node_alloc" } },
	{ "a double free through a wrapper",
	  "void xfree(void *p)\n{\n\tfree(p);\n}\n",
	  "void *p = malloc(8);\nxfree(p);\nxfree(p);",
	  1,
	  1,
	  { "of an 8-byte block", "    in xfree", "> in test_0", "    in xfree", "> in test_0" } },
	{ "mutual recursion",
	  "void even(int n);\nvoid odd(int n)\n{\n\teven(n - 1);\n}\n"
	  "void even(int n)\n{\n\tif (n)\n\t\todd(n - 1);\n\telse\n\t\tsink = "
	  "(long)malloc(8);\n}\n",
	  "even(20);",
	  1,
	  1,
	  { "in odd", "in even", "... the last 2 frames 9 more times", "in test_0" } },
	{ "callers that two stacks share",
	  "void a(void)\n{\n\tchar *p = malloc(8);\n\tmemset(p, 0, 9);\n\tfree(p);\n}\n"
	  "void b(void)\n{\n\ta();\n}\nvoid c(void)\n{\n\tb();\n}\n",
	  "c();",
	  1,
	  1,
	  { "> in a", "in b", "in main", "> in a", "... the same 4 callers as above\n" } },
	{ "a callback from a library",
	  "int order(const void *a, const void *b)\n{\n\tif (!sink)\n\t\tsink = "
	  "(long)malloc(8);\n\treturn 0;\n}\n",
	  "static char rows[1000];\nqsort(rows, 1000, 1, order);",
	  1,
	  1,
	  { "> in order", " more in libc.so.6\n", "in test_0" } },
};

static void write_suite(const char *library, const char *test, int tests)
{
	g_autoptr(GString) text =
		g_string_new("#include <stdlib.h>\n#include <string.h>\nvolatile long sink;\n");

	require_program("gcc");
	g_string_append(text, library);
	for (int i = 0; i < tests; i++)
		g_string_append_printf(text, "void test_%d(void)\n{\n%s\n}\n", i, test);
	g_string_append(text, "int main(void)\n{\n");
	for (int i = 0; i < tests; i++)
		g_string_append_printf(text, "test_%d();\n", i);
	g_string_append(text, "sink = 0;\nreturn 0;\n}\n");
	write_scratch("t.c", text->str);
}

static int count(const char *text, const char *part)
{
	int found = 0;

	for (; (text = strstr(text, part)); text++)
		found++;
	return found;
}

static void check_suite(void **state)
{
	const struct suite *row = *state;

	write_suite(row->library, row->test, row->tests);
	assert_status(run_shell("gcc -g -w -fno-builtin -o t t.c"), 0);

	const struct run *run = RUN(.command = "./t", .options = "--github");
	size_t findings = count_findings(run, NULL);

	assert_status(run, STATUS_FINDINGS);
	assert_in_order(run->err, row->report);
	assert_int_equal(count(run->err, "\n  command: "), row->entries);
	assert_int_equal(count(run->out, "\n::error "), row->entries);
	assert_true(findings >= (size_t)row->tests);
	assert_int_equal(json_int_at(run->json, format_text("findings.%zu.cause", findings - 1)),
			 row->entries);
	if (row->entries == 1)
		assert_in_range(count(run->err, "\n"), 1, MOST_LINES - 1);
}

static void late_damage_blames_no_bystander(void **state G_GNUC_UNUSED)
{
	const struct run *run =
		run_victim("report/legacy fence-at-free", "--access=none --guard=none --github");

	assert_contains(run->err, "2 bytes overwritten just past the end of a 10-byte block",
			"allocated at:", "the damage was noticed later, in fence_at_free");
	assert_int_equal(count(run->err, "> in "), 1);
	assert_lacks(run->err, "free(name)");
	assert_contains(run->out,
			format_text(",line=%lld,",
				    json_int_at(run->json, "findings.0.stacks.alloc.1.line")));
}

#define SPLIT \
	"gcc -g -Wl,--build-id -o t t.c && mkdir d && objcopy --only-keep-debug t d/t.debug && "
#define LINKED SPLIT "objcopy --strip-all --add-gnu-debuglink=d/t.debug t"
#define BY_ID                                                                              \
	SPLIT "strip t && id=$(readelf -n t | sed -n 's|.*Build ID: \\(..\\)|\\1/|p') && " \
	      "mkdir -p d/.build-id/${id%/*} && mv d/t.debug d/.build-id/$id.debug"

static const struct symbols_case {
	const char *name, *build, *options, *report;
} symbols[] = {
	{ "no -g", "gcc -o t t.c", "", "for source lines in t, build with -g" },
	{ "stripped", BY_ID, "", "for names and lines in t, which is stripped, " },
	{ "found by build id", BY_ID, "--debug-dir=d", "> in test_0 at t.c:" },
	{ "a debug link that leads nowhere", LINKED, "",
	  "in t, name the directory of its debug file" },
	{ "found by debug link", LINKED, "--debug-dir=none --debug-dir=d", "> in test_0 at t.c:" },
};

static void check_symbols(void **state)
{
	const struct symbols_case *row = *state;

	require_program("objcopy");
	write_suite("", "sink = (long)malloc(8);", 1);
	assert_status(run_shell("%s", row->build), 0);

	const struct run *run = RUN(.command = "./t", .options = row->options);

	assert_contains(run->err, row->report);
	if (!strstr(row->report, "-g"))
		assert_lacks(run->err, "build with -g");
}

/* Whether libdw reads it depends on its version. Binutils before 2.40 cannot write it. */
static void zstd_is_read_or_named(void **state G_GNUC_UNUSED)
{
	static const char *const builds[] = {
		"gcc -g -o t t.c && objcopy --compress-debug-sections=$method t",
		SPLIT "objcopy --compress-debug-sections=$method d/t.debug && "
		      "objcopy --strip-all --add-gnu-debuglink=d/t.debug t",
	};

	require_program("objcopy");
	write_suite("", "sink = (long)malloc(8);", TESTS);
	for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
		assert_status(
			run_shell("method=$(objcopy --help | grep -o -m1 zstd || echo zlib); %s",
				  builds[i]),
			0);

		const struct run *run = RUN(.command = "./t", .options = "--debug-dir=d");

		if (!strstr(run->err, " at t.c:"))
			assert_contains(run->err, "compressed with zstd");
		assert_lacks(run->err, "build with -g");
	}
}

static void sarif_keeps_the_results_that_matter(void **state G_GNUC_UNUSED)
{
	enum { LIMIT = 25000, GATING = 10 };
	g_autoptr(GString) text = g_string_new("{\"format\": \"fencepost-report\", \"version\": 1, "
					       "\"processes\": [{\"pid\": 1}], \"findings\": [");

	for (int i = 0; i < LIMIT + GATING; i++)
		g_string_append_printf(text, "%s{\"kind\": \"%s\", \"fingerprint\": \"%016x\"}",
				       i ? "," : "", i < LIMIT ? "bad-argument" : "overflow", i);
	write_scratch("r.json", g_string_append(text, "]}")->str);
	assert_status(run_shell("fencepost report --sarif=s --log-file=/dev/null r.json"),
		      STATUS_FINDINGS);

	const json_t *log = json_at(read_scratch_json("s"), "runs.0");

	assert_int_equal(json_array_size(json_at(log, "results")), LIMIT);
	assert_string_equal(json_text_at(log, "results.9.level"), "error");
	assert_contains(
		json_text_at(log, "invocations.0.toolExecutionNotifications.0.message.text"),
		"10 of 25010 findings, 0 of them gating, were left out");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(late_damage_blames_no_bystander),
		harness_test(zstd_is_read_or_named),
		harness_test(sarif_keeps_the_results_that_matter),
	};

	return RUN_TABLE(suites, check_suite) + RUN_TABLE(symbols, check_symbols) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
