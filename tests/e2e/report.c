/* The text and JSON reports, and where they go. */
#include "tests/support/harness.h"

#include <signal.h>

#define BUGS "\"$VICTIMS/report/bugs\""
#define VERSION_1 "\"$SRCDIR/tests/data/report-v1.json\""

static const struct e2e_case cases[] = {
	{ "report/bugs", .report = { "fencepost: no findings; 1 process; " }, .absent = "\033" },
	{ "report/bugs two stale", .status = STATUS_FINDINGS,
	  .report = { "use-after-free: ", "(3 times)", "leak: 200 bytes", "leak: 10 bytes",
		      "fencepost: 1 error, 2 leaks (210 bytes)" },
	  .absent = "_start" },
	{ "report/bugs stale", .status = STATUS_FINDINGS,
	  .report = { "written at:\n    in memset\n  > in use_after_free at ",
		      " | memset(block, 0, 1);\n", "block: 24 bytes", "freed at:", "allocated at:",
		      "command: ", "bugs stale (pid ", "--break-at=" } },
	{ "report/bugs ring", .status = STATUS_FINDINGS,
	  .report = { "16 bytes in 2 blocks definitely lost", "holds: 8 bytes in 1 block",
		      "cycle of 2 blocks: this block -> 8-byte block from `new_node` -> this" } },
	{ "report/bugs keep", "--show-leaks=reachable",
	  .report = { "held by: global `cache` -> 8-byte block from `new_node` -> this block" } },
	{ "report/bugs two", "--leaks=none", .report = { "200 bytes", "does not fail the run" } },
	{ "report/bugs two", "--leaks=none --show-leaks=none", .report = { "no findings" },
	  .absent = "lose_two" },
	{ "report/bugs zero", .report = { "bad-argument", "no findings that fail the run" } },
	{ "report/bugs two", "--color=always", STATUS_FINDINGS,
	  .report = { "\033[1;31mleak", "\033[1m  > in lose_two" } },
	{ "report/bugs two \"$(printf 'a\\033[2J\\377')\" 'b c'", .status = STATUS_FINDINGS,
	  .report = { "two $'a\\x1b[2J\\xff' 'b c'" }, .absent = "\033" },
};

static const struct script {
	const char *name, *script;
	int status;
	const char *out, *err; /* parts of them */
} scripts[] = {
	{ "quiet", "test -z \"$(fencepost --quiet " BUGS " 2>&1)\"", 0, "", "" },
	{ "standard output", "fencepost --json=- " BUGS, 0, "\"verdict\": \"clean\"", "" },
	{ "process id", "fencepost --json=%p%%.json " BUGS " && cat [1-9]*[0-9]%.json", 0, "clean",
	  "" },
	{ "unwritable, before the run", "fencepost --json=no/r.json touch ran || ls ran", 2, "",
	  "cannot write no/r.json: No such file" },
	{ "closed descriptor, before the run",
	  "fencepost --json=/dev/fd/5 touch ran 5>&- || ls ran", 2, "",
	  "cannot write /dev/fd/5: Bad file descriptor" },
	{ "descriptor for reading, before the run",
	  "fencepost --json=/dev/fd/5 touch ran 5</dev/null || ls ran", 2, "",
	  "cannot write /dev/fd/5: Bad file descriptor" },
	{ "one file twice", "fencepost --json=r --log-file=./r " BUGS, STATUS_UNCHECKED, "",
	  "two" },
	{ "full disk", "fencepost --json=/dev/full " BUGS, STATUS_UNCHECKED, "", "No space left" },
	{ "unwritten version", "fencepost --version >/dev/full", STATUS_UNCHECKED, "",
	  "No space left" },
	{ "appended log",
	  "echo first >log; fencepost --log-file=/dev/fd/7 " BUGS " 7>>log; cat log", 0,
	  "first\nfencepost: no findings", "" },
	{ "folded across processes", "fencepost sh -c '\"$0\" two; \"$0\" two' " BUGS,
	  STATUS_FINDINGS, "", "leak: 400 bytes in 2 blocks" },
	{ "unused suppression", "echo leak:nothing >s; fencepost --suppressions=s " BUGS, 0, "",
	  "1 unused suppression in s" },
	{ "suppression used by one job",
	  "echo leak:lose_two >s; fencepost --suppressions=s --json=a " BUGS
	  "; fencepost --suppressions=s --json=b " BUGS " two; fencepost report --json=- a b",
	  0, "\"uses\": 2}\n\t]", "2 suppressed" },
	{ "read back unchanged",
	  "fencepost --show-leaks=all --show-data --json=a " BUGS
	  " two ring stale keep zero 2>a.txt;"
	  "fencepost report --json=b a 2>b.txt; cmp a b && cmp a.txt b.txt",
	  0, "", "" },
	{ "judgement is kept", "fencepost --leaks=all --json=a " BUGS " keep; fencepost report a",
	  STATUS_FINDINGS, "", "" },
	{ "judged afresh", "fencepost --json=a " BUGS " two; fencepost report --leaks=none a", 0,
	  "", "" },
	{ "reachable blocks, only counted",
	  "fencepost --records=r " BUGS " keep; fencepost report --leaks=all r", STATUS_UNCHECKED,
	  "", "only counted" },
	{ "reachable blocks, listed",
	  "fencepost --show-leaks=all --json=a " BUGS
	  " keep; fencepost report --leaks=all a 2>&1 | grep counted",
	  1, "", "" },
	{ "fixed is read back",
	  "fencepost --baseline=" VERSION_1 " --json=a " BUGS " 2>log; fencepost report a", 0, "",
	  "4 fixed" },
	{ "fixed in every job",
	  "for bug in two ring; do fencepost --baseline=" VERSION_1 " --json=$bug " BUGS
	  " $bug 2>log; done; fencepost report two ring",
	  0, "", "3 in the baseline; 1 fixed" },
	{ "fixed in the one job that ran it",
	  "L=$VICTIMS/report/legacy; fencepost --write-baseline=known sh -c '\"$0\" two; \"$1\" "
	  "lose' " BUGS " \"$L\" 2>log;"
	  "fencepost --baseline=known --json=a " BUGS
	  " two 2>log; fencepost --baseline=known --json=b \"$L\" 2>log;"
	  "fencepost report a b; fencepost report b a",
	  0, "", "2 in the baseline; 1 fixed" },
	{ "not scanned, so not fixed",
	  "T=$VICTIMS/process/tree; fencepost --json=a $T leak; fencepost --baseline=a --json=- $T "
	  "leak kill",
	  STATUS_SIGNAL_BASE + SIGKILL, "\"fixed\": []", "" },
	{ "required by its name",
	  "fencepost --json=a " BUGS
	  "; grep -v '\"executable\"' a >b; fencepost report --require=bugs b",
	  0, "", "" },
	{ "version 1", "cp " VERSION_1 " copy; fencepost report copy " VERSION_1, STATUS_FINDINGS,
	  "", "1 error, 3 leaks (452 bytes)" },
	{ "version 1 as a baseline", "fencepost --baseline=" VERSION_1 " " BUGS " two ring stale",
	  0, "", "no new findings; 4 in the baseline" },
	{ "bad baseline, before the run",
	  "echo '[]' >b; fencepost --baseline=b touch ran || ls ran", 2, "",
	  "b:1: this is not a JSON report" },
};

static void check_script(void **state)
{
	const struct script *row = *state;
	const struct run *run = RUN(.script = row->script);

	assert_status(run, row->status);
	assert_contains(run->out, row->out);
	assert_contains(run->err, row->err);
}

/* Closed to other members, so that the schema cannot fall behind the writer. */
static void reports_follow_the_schema(void **state G_GNUC_UNUSED)
{
	if (run_shell("/usr/bin/python3 -c 'import jsonschema'")->status != 0)
		skip();
	write_scratch(
		"validate.py",
		"import json, jsonschema, sys\n"
		"close = lambda o: dict(o, additionalProperties=False) if 'type' in o and "
		"'properties' in o else o\n"
		"schema = json.load(open(sys.argv[1]), object_hook=close)\n"
		"for path in sys.argv[2:]: jsonschema.validate(json.load(open(path)), schema)\n");
	assert_status(
		run_shell("echo leak:lose_ring >s; fencepost --suppressions=s --show-leaks=all "
			  "--show-data --baseline=" VERSION_1 " --json=r " BUGS
			  " ring stale keep zero; /usr/bin/python3 validate.py "
			  "\"$SRCDIR/report/json/fencepost-report.schema.json\" r " VERSION_1),
		0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(reports_follow_the_schema) };

	return RUN_TABLE(cases, check_case) + RUN_TABLE(scripts, check_script) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
