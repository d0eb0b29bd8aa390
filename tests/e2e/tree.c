/* tree.c - whole process trees: every way to start and end a process, with and without the CLI. */
#include "tests/support/harness.h"

#include <signal.h>

#define TREE "process/tree "
#define LEAKS .status = STATUS_FINDINGS, .kind = "leak", .alloc_at = "leak"
#define MISUSES .status = STATUS_FINDINGS, .kind = "double-free", .error_at = "misuse"
#define ALONE .mode = RUN_PRELOAD

/* Descendants keep their own status. */
static const struct e2e_case followed[] = {
	{ TREE "leak _exit", LEAKS },
	{ TREE "leak quick_exit", LEAKS },
	{ TREE "leak fail", LEAKS },
	{ TREE "misuse kill", MISUSES },
	{ TREE "misuse abort", MISUSES },
	{ TREE "misuse execv", MISUSES },
	{ TREE "fork leak", LEAKS, .out = "child 0\n" },
	{ TREE "_Fork leak", LEAKS, .out = "child 0\n" },
	{ TREE "clone leak", LEAKS, .out = "child 0\n" },
	{ TREE "raw-fork misuse", MISUSES, .out = "child 0\n" },
	{ TREE "vfork leak", LEAKS, .out = "child 0\n" },
	{ TREE "vfork-fail leak", LEAKS },
	{ TREE "spawn leak", LEAKS, .out = "child 0\n" },
	{ TREE "system leak fail", LEAKS, .out = "child 7\n" },
	{ TREE "clearenv system leak fail", LEAKS, .out = "child 7\n" },
	{ TREE "clearenv popen leak", LEAKS, .out = "child 0\n" },
	{ TREE "clearenv execv leak", LEAKS },
	{ TREE "execle leak", LEAKS },
	{ TREE "fexecve leak", LEAKS },
	{ TREE "leak daemon", LEAKS },
	{ TREE "wander execv leak", LEAKS },
	{ TREE "reuse leak", LEAKS },
	{ TREE "use-up misuse", MISUSES },
	{ TREE "no-files execv misuse", MISUSES },
	{ TREE "exec-freed", "--guard=none", .status = STATUS_FINDINGS, .kind = "use-after-free",
	  .error_at = "freed-path" },
	{ TREE "spawn-unended", .status = STATUS_FINDINGS, .kind = "overflow",
	  .error_at = "unended" },
	{ TREE "free-global", .status = STATUS_FINDINGS, .report = { "invalid-free", "'global'" } },
	{ TREE "say misuse say", "--halt-on-error", MISUSES, .out = "said\n" },
	{ TREE "fork misuse say", "--halt-on-error", MISUSES, .out = "child 23\n" },
};

static const struct e2e_case undisturbed[] = {
	{ TREE "fail", .status = 7 },
	{ TREE "fork _Fork clone _exit", .out = "child 0\nchild 0\nchild 0\n" },
	{ TREE "raw-fork", .out = "child 0\n" },
	{ TREE "vfork spawn system popen execv execle say", .status = 0 },
	{ TREE "vfork-fail daemon", .status = 0 },
	{ TREE "fork crash", .out = "child 139\n" },
	{ TREE "fork abort", .out = "child 134\n" },
	{ TREE "fork kill", .out = "child 137\n" },
	{ TREE "fork-among-threads", .status = 0 },
	{ TREE "descriptors", .out = "3 descriptors\n" },
	{ TREE "execle variables", "--frames=9",
	  .out = "LD_PRELOAD\nFENCEPOST_RUN\nFENCEPOST_OPTIONS\n" },
	{ "process/tree-early fork", .out = "child 0\n" },
};

static const struct e2e_case alone[] = {
	{ TREE "say leak", ALONE, LEAKS, .out = "said\n" },
	{ TREE "leak _exit", ALONE, LEAKS },
	{ TREE "leak quick_exit", ALONE, LEAKS },
	{ TREE "misuse abort", ALONE, MISUSES },
	{ TREE "say misuse say", "--halt-on-error", ALONE, MISUSES, .out = "said\n" },
	{ TREE "overrun", "--halt-on-error --guard=none", ALONE, .status = STATUS_FINDINGS,
	  .report = { "overflow", "overrun" } },
	{ TREE "leak", "--error-exitcode=9", .status = 9, ALONE },
	{ TREE "say", "--suppressions=absent", ALONE, .status = STATUS_UNCHECKED, .out = "",
	  .report = { "absent", "not started" } },
	{ TREE "fail", .status = 7, ALONE, .absent = "fencepost" },
	{ TREE "crash", .status = STATUS_SIGNAL_BASE + SIGSEGV, ALONE, .report = { "crash" } },
	{ TREE "fork leak", ALONE, .out = "child 23\n", .report = { "leak", "lose" } },
	{ TREE "raw-fork misuse", ALONE, .out = "child 23\n", .report = { "double-free" } },
	{ TREE "misuse fork", ALONE, MISUSES, .out = "child 0\n" },
	{ TREE "misuse execv execle say", ALONE, MISUSES, .out = "said\n" },
	{ TREE "misuse execv fork", ALONE, .status = STATUS_FINDINGS, .out = "child 0\n",
	  .report = { "double-free", "misuse" } },
	{ TREE "spawn leak", ALONE, .out = "child 23\n", .report = { "leak", "lose" } },
	{ TREE "close-stderr leak", ALONE, LEAKS, .report = { "leak", "lose" } },
	{ TREE "clearenv wander ignore-children leak", ALONE, LEAKS, .report = { "leak", "lose" } },
	{ TREE "use-up leak", ALONE, LEAKS, .report = { "leak", "lose" } },
	{ "process/tree-own-malloc say", .status = STATUS_UNCHECKED, ALONE, .out = "said\n",
	  .report = { "its own malloc" } },
};

static const struct e2e_case selected[] = {
	{ TREE "leak misuse", "--skip=tree", .status = STATUS_UNCHECKED,
	  .report = { "nothing was checked" } },
	{ TREE "leak", "--only=process/t*", LEAKS },
	{ TREE "say", .options = "--require=tree" },
	{ TREE "say", "--require=tree --require=other", .status = STATUS_UNCHECKED,
	  .report = { "other" } },
	{ "process/tree-own-malloc say", .status = STATUS_UNCHECKED, .out = "said\n",
	  .report = { "tree-own-malloc", "its own malloc", "--skip" } },
	{ "process/tree-fixed leak", LEAKS },
};

static void each_process_answers_for_itself(void **state)
{
	(void)state;
	const struct run *run = RUN(.victim = TREE "leak fork execv say");

	assert_int_equal(json_array_size(json_at(run->json, "processes")), 2);
	assert_string_equal(json_text_at(run->json, "processes.1.argv.1"), "say");
	assert_int_equal(json_int_at(run->json, "processes.1.ppid"),
			 json_int_at(run->json, "processes.0.pid"));

	run = RUN(.victim = TREE "leak fork");
	assert_int_equal(json_int_at(assert_finding(run, "leak"), "leak.blocks"), 1);
	assert_int_equal(json_array_size(json_at(assert_finding(run, "leak"), "pids")), 1);
}

static void repeats_are_counted(void **state)
{
	(void)state;
	const struct run *run = RUN(.victim = TREE "misuse-often fork misuse-often");

	assert_int_equal(count_findings(run, "double-free"), 1);
	assert_int_equal(json_int_at(assert_finding(run, "double-free"), "count"), 2000);
}

static void a_killed_process_is_listed(void **state)
{
	(void)state;
	const struct run *run = RUN(.victim = TREE "kill");

	assert_int_equal(run->signal, SIGKILL);
	assert_string_equal(json_text_at(run->json, "processes.0.leak_scan"), "none");
	assert_int_equal(json_int_at(run->json, "processes.0.status"),
			 STATUS_SIGNAL_BASE + SIGKILL);
}

static void a_crash_keeps_the_counts(void **state)
{
	(void)state;
	const struct run *run = RUN(.victim = TREE "leak crash");

	assert_string_equal(json_text_at(run->json, "processes.0.leak_scan"), "none");
	assert_true(json_int_at(run->json, "processes.0.allocations") >= 2);
}

static void reused_descriptors_are_left_alone(void **state)
{
	(void)state;
	assert_status(RUN(.victim = TREE "reuse leak", .mode = RUN_PRELOAD), STATUS_FINDINGS);
	assert_string_equal(read_scratch("reused"), "");
}

static void halting_spares_a_suppressed_error(void **state)
{
	(void)state;
	write_scratch("known", "{\nknown\nMemcheck:Free\nfun:free\nfun:misuse\n}\n");

	const struct run *run = RUN(.victim = TREE "wander misuse say",
				    .options = "--halt-on-error --suppressions=known");
	assert_clean(run);
	assert_string_equal(run->out, "said\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(each_process_answers_for_itself),
		harness_test(repeats_are_counted),
		harness_test(a_killed_process_is_listed),
		harness_test(a_crash_keeps_the_counts),
		harness_test(reused_descriptors_are_left_alone),
		harness_test(halting_spares_a_suppressed_error),
	};

	return RUN_TABLE(followed, check_case) +
	       RUN_TABLE_ON_BOTH_BACKENDS(undisturbed, check_case) + RUN_TABLE(alone, check_case) +
	       RUN_TABLE(selected, check_case) + cmocka_run_group_tests(tests, NULL, NULL);
}
