/* SARIF, JUnit, Valgrind XML, annotations and the HTML page, from real runs. */
#include "tests/support/harness.h"

#include <string.h>
#include <unistd.h>

#define SOURCE "tests/victims/formats/bugs.cc"
#define BUGS "\"$VICTIMS/formats/bugs\""
#define CHECK "python3 \"$SRCDIR/tests/formats/check.py\""
#define ALL_FORMATS "--sarif=r.sarif --junit=junit.xml --xml=r.xml --html=r.html --github"
#define HOSTILE_WORD "\"$(printf '<!--</script><img src=x>&\\001\\377\\n::error::x')\""
#define HOSTILE_FILE "]]>&\"\\x1b[31m\\xff,%0A:\\x0a::error.c"

static const char *check(const char *format, const char *file)
{
	require_program("python3");

	const struct run *run = run_shell(CHECK " %s %s", format, file);

	assert_status(run, 0);
	return run->out;
}

/* No record was ever written here. */
static const struct run *report_nothing(void)
{
	const struct run *run = run_shell("mkdir empty && fencepost report " ALL_FORMATS " empty");

	assert_status(run, STATUS_UNCHECKED);
	return run;
}

/* Reports from a checkout elsewhere, which has the victim's source. */
static const struct run *report_in_checkout(const char *options)
{
	return run_shell("fencepost --json=r.json --quiet " BUGS " overflow leak >/dev/null 2>&1\n"
			 "mkdir -p .git sub \"$(dirname " SOURCE ")\" && : >" SOURCE "\n"
			 "sed 's|\"[^\"]*/" SOURCE "\"|\"/gone/job/" SOURCE
			 "\"|g' r.json >moved.json\n"
			 "cd sub && fencepost report %s ../moved.json",
			 options);
}

static void sarif_points_at_the_users_line(G_GNUC_UNUSED void **state)
{
	assert_status(report_in_checkout("--sarif=../r.sarif"), STATUS_FINDINGS);

	const json_t *results = json_at(read_scratch_json("r.sarif"), "runs.0.results");
	const json_t *place = json_at(results, "0.locations.0.physicalLocation");

	assert_int_equal(json_array_size(results), 2);
	assert_string_equal(json_text_at(results, "0.ruleId"), "overflow");
	assert_string_equal(json_text_at(results, "0.level"), "error");
	assert_string_equal(json_text_at(place, "artifactLocation.uri"), SOURCE);
	assert_int_equal(json_int_at(place, "region.startLine"), marker_line(SOURCE, "overflow"));
	assert_null(json_at(results, "1.partialFingerprints.primaryLocationLineHash"));
	assert_string_equal(json_text_at(results, "1.partialFingerprints.fencepost/v1"),
			    json_text_at(read_scratch_json("r.json"), "findings.1.fingerprint"));
	assert_string_equal(
		json_text_at(results,
			     "1.codeFlows.0.threadFlows.0.locations.1.location.message.text"),
		"leak");
}

static void sarif_follows_the_schema(G_GNUC_UNUSED void **state)
{
	const char *schema = g_getenv("SARIF_SCHEMA");
	/* The distribution's Python has the module, though another may come first on PATH. */
	const char *path = "PATH=/usr/bin:$PATH";

	if (!schema)
		schema = format_text("%s/sarif-schema.json", test_path("BUILDDIR"));
	if (access(schema, R_OK) != 0 ||
	    run_shell("%s python3 -c 'import jsonschema'", path)->status)
		skip();
	assert_status(RUN(.victim = "formats/bugs overflow late misuse zoo hostile " HOSTILE_WORD,
			  .options = "--sarif=r.sarif --require=absent"),
		      STATUS_FINDINGS);
	assert_status(run_shell("%s " CHECK " sarif r.sarif '%s'", path, schema), 0);
}

static void junit_has_a_case_for_each_command(G_GNUC_UNUSED void **state)
{
	assert_status(
		run_shell("cp " BUGS " . && mkdir d && cp bugs d\n"
			  "fencepost --junit=junit.xml sh -c './bugs leak overflow; ./bugs; ./bugs;"
			  " ./bugs list | cat; cd d; ./bugs list; true'"),
		STATUS_FINDINGS);

	const char *cases = check("junit", "junit.xml");

	assert_contains(cases, "case ./bugs leak overflow -> failure", "and 1 more", "24 bytes",
			"case ./bugs -> pass", "case ./bugs list in /", "/d -> failure");
	assert_lacks(cases, "case cat");
}

static void xml_follows_protocol_4(G_GNUC_UNUSED void **state)
{
	write_scratch("known", "leak:other_leak\n");
	run_victim("formats/bugs overflow list other-leak", "--xml=r.xml --suppressions=known");
	assert_contains(
		check("xml", "r.xml"),
		"protocolversion protocoltool preamble pid ppid tool args status error status "
		"error errorcounts suppcounts\n",
		"InvalidWrite Invalid write of size 1",
		format_text("overflow bugs.cc %d", marker_line(SOURCE, "overflow")),
		"Leak_DefinitelyLost 2,016 (16 direct, 2,000 indirect) bytes in 1 blocks are "
		"definitely lost in loss record 1 of 1",
		"suppressed 1 leak:other_leak");
}

static void annotations_name_file_and_line(G_GNUC_UNUSED void **state)
{
	assert_contains(
		report_in_checkout("--github")->out,
		format_text("\n::error file=" SOURCE ",line=%d,", marker_line(SOURCE, "overflow")),
		"title=fencepost%3A overflow::", "%0A",
		format_text("\n::error file=" SOURCE ",line=%d,", marker_line(SOURCE, "leak")));
}

static void clean_run_passes_everywhere(G_GNUC_UNUSED void **state)
{
	const struct run *run = run_victim("formats/bugs", ALL_FORMATS);
	const json_t *sarif = json_at(read_scratch_json("r.sarif"), "runs.0");

	assert_clean(run);
	assert_string_equal(run->out, "done\n");
	assert_int_equal(json_array_size(json_at(sarif, "results")), 0);
	assert_true(json_is_true(json_at(sarif, "invocations.0.executionSuccessful")));
	assert_contains(read_scratch("r.html"), ">Clean<");
	assert_contains(check("junit", "junit.xml"), "bugs -> pass");
	assert_lacks(check("xml", "r.xml"), " error ");
}

static void unchecked_run_passes_nowhere(G_GNUC_UNUSED void **state)
{
	assert_contains(report_nothing()->out, "::error title=fencepost%3A unchecked::");

	const json_t *sarif = json_at(read_scratch_json("r.sarif"), "runs.0");

	assert_string_equal(json_text_at(sarif, "results.0.level"), "error");
	assert_true(json_is_false(json_at(sarif, "invocations.0.executionSuccessful")));
	assert_contains(read_scratch("r.html"), ">Unchecked<", "Not checked: ");
	assert_contains(check("junit", "junit.xml"), "-> error");
	assert_contains(check("xml", "r.xml"), "ClientCheck Not checked: ");
}

static void hostile_text_stays_text(G_GNUC_UNUSED void **state)
{
	const struct run *run = run_victim("formats/bugs hostile " HOSTILE_WORD, ALL_FORMATS);
	const char *annotation = strstr(run->out, "\n::error file=");

	assert_non_null(annotation);
	assert_null(strstr(annotation + 1, "\n::"));
	assert_true(g_utf8_validate(annotation, -1, NULL));
	assert_contains(annotation, "%2C%250A%3A\\x0a%3A%3Aerror.c,line=3,");
	assert_contains(
		json_text_at(read_scratch_json("r.sarif"),
			     "runs.0.results.0.locations.0.physicalLocation.artifactLocation.uri"),
		"%26%22%1B%5B31m%FF%2C%250A%3A%0A");
	assert_lacks(read_scratch("r.html"), "<img");
	assert_contains(check("junit", "junit.xml"), "<img src=x>&", HOSTILE_FILE);
	assert_contains(check("xml", "r.xml"), HOSTILE_FILE);
}

static void jobs_that_share_a_reason_give_it_once(G_GNUC_UNUSED void **state)
{
	const struct run *run = run_shell("fencepost --require=absent --json=a true; cp a b;"
					  "fencepost report --require=absent --json=merged a b");

	assert_status(run, STATUS_UNCHECKED);
	assert_int_equal(json_array_size(json_at(read_scratch_json("merged"), "unchecked")), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(jobs_that_share_a_reason_give_it_once),
		harness_test(sarif_points_at_the_users_line),
		harness_test(sarif_follows_the_schema),
		harness_test(junit_has_a_case_for_each_command),
		harness_test(xml_follows_protocol_4),
		harness_test(annotations_name_file_and_line),
		harness_test(clean_run_passes_everywhere),
		harness_test(unchecked_run_passes_nowhere),
		harness_test(hostile_text_stays_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
