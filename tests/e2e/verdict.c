/* A run passes only if the user's processes were checked, however they end. */
#include "tests/support/harness.h"

#include <signal.h>

#define ENDINGS "$VICTIMS/verdict/endings "
#define BY_SIGNAL(number) (STATUS_SIGNAL_BASE + (number))

struct ending {
	const char *name, *argument, *options;
	int status;    /* when clean */
	bool in_child; /* so a bare preload leaves the status alone */
	bool needs_command;
};

static const struct ending scanned[] = {
	{ "slow_server", .in_child = true },
	{ "daemonized", .in_child = true },
	{ "spawns", .in_child = true },
	{ "left_running", .options = "--wait=0", .needs_command = true },
	{ "child_signalled", "1", .in_child = true },
	{ "signalled", "13", .status = BY_SIGNAL(SIGPIPE) },
	{ "signalled", "14", .status = BY_SIGNAL(SIGALRM) },
	{ "signalled", "40", .status = BY_SIGNAL(40) },
	{ "one_shot_handler", .status = BY_SIGNAL(SIGHUP) },
	{ .name = "executes" },
	{ .name = "suspended_thread" },
};

static const char *command_of(const struct ending *row, const char *fault)
{
	return format_text(ENDINGS "%s %s %s", row->name, fault,
			   row->argument ? row->argument : "");
}

/* The pipe stays open until every process has written its report. */
static const char *preloaded_output(const char *command)
{
	return run_shell("{ LD_PRELOAD=$LIBFENCEPOST %s; echo status $?; } 2>&1 | cat", command)
		->out;
}

static void check_scanned(void **state)
{
	const struct ending *row = *state;
	const struct run *run = RUN(.command = command_of(row, "leak"), .options = row->options);

	assert_status(run, STATUS_FINDINGS);
	assert_int_equal(json_int_at(assert_finding(run, "leak"), "leak.bytes"), 1000);

	run = RUN(.command = command_of(row, "clean"), .options = row->options);
	assert_status(run, row->status);
	assert_string_equal(json_text_at(run->json, "verdict"), "clean");
	if (row->needs_command)
		return;

	const char *output = preloaded_output(command_of(row, "leak"));
	assert_contains(output, "1000 bytes in 10 blocks");
	assert_contains(output, row->in_child ? "status 0" : "status 23");
	assert_lacks(preloaded_output(command_of(row, "clean")), "fencepost");
}

static const struct e2e_case cases[] = {
	{ "verdict/endings slow_server error", "", STATUS_FINDINGS, .kind = "double-free" },
	{ "verdict/endings left_running clean", "--wait=0", 0,
	  .report = { "scanned as it stood" } },
	{ "verdict/endings left_deaf clean", "--wait=0", STATUS_UNCHECKED,
	  .report = { "did not answer" } },
	{ "verdict/endings unstoppable_thread clean", "", STATUS_UNCHECKED,
	  .report = { "would not stop" } },
	{ "verdict/endings unstoppable_thread clean", "", STATUS_UNCHECKED, RUN_PRELOAD,
	  .report = { "would not stop" } },
	{ "verdict/endings raw_exit clean", "", STATUS_UNCHECKED,
	  .report = { "ended without a leak scan" } },
	{ "verdict/endings raw_exit clean", "--leaks=none", .status = 0 },
	/* Death tests. */
	{ "verdict/endings child_signalled leak 6", "", 0, .report = { "killed by SIGABRT" } },
	{ "verdict/endings child_signalled leak 9", "", 0, .report = { "killed by SIGKILL" } },
	{ "verdict/endings child_signalled leak 9", "-q", 0, .absent = "killed" },
	{ "verdict/endings child_signalled error 9", "", STATUS_FINDINGS, .kind = "double-free" },
	{ "verdict/endings child_signalled clean 6", "--require=endings", .status = 0 },
	{ "verdict/endings child_signalled leak 6", "--require=endings",
	  .status = STATUS_UNCHECKED },
	{ "verdict/endings child_signalled clean 9", "--require=endings",
	  .status = STATUS_UNCHECKED },
	{ "verdict/endings signalled clean 6", "--require=endings", .status = STATUS_UNCHECKED },
	{ "verdict/endings signalled leak 6", "", BY_SIGNAL(SIGABRT),
	  .report = { "killed by SIGABRT", "not fully checked" } },
	{ "verdict/endings signalled leak 6", "-q", BY_SIGNAL(SIGABRT), .absent = "fencepost" },
};

static const struct format {
	const char *option, *failure;
} formats[] = {
	{ "--log-file=-", "not fully checked" },
	{ "--json=-", "\"verdict\": \"unchecked\"" },
	{ "--sarif=-", "\"executionSuccessful\":false" },
	{ "--junit=-", "<error " },
	{ "--xml=-", "<error>" },
	{ "--html=-", ">Died</strong>" },
	{ "--github", "::error " },
};

static void check_format(void **state)
{
	const struct format *row = *state;
	const struct run *run =
		run_shell("fencepost %s " ENDINGS "child_signalled clean 9", row->option);

	assert_status(run, 0);
	assert_contains(run->out, "endings was killed by SIGKILL");
	assert_lacks(run->out, row->failure);

	run = run_shell("fencepost --json=died.json " ENDINGS "signalled clean 9");
	assert_status(run, BY_SIGNAL(SIGKILL));
	run = run_shell("fencepost report %s died.json", row->option);
	assert_status(run, 0);
	assert_contains(run->out, "endings was killed by SIGKILL");
	assert_contains(run->out, row->failure);
}

static void waits_for_a_program_that_is_starting(void **state G_GNUC_UNUSED)
{
	for (int i = 0; i < 10; i++)
		assert_finding(RUN(.command = "sh -c '" ENDINGS "misbehave leak &'"), "leak");
}

static void finds_a_process_in_another_pid_namespace(void **state G_GNUC_UNUSED)
{
	if (run_shell("unshare -rpf true")->status != 0)
		skip();
	write_scratch("start", "mkfifo ready\n"
			       "unshare -rpf sh -c '" ENDINGS
			       "left_running leak; echo >ready; sleep 30' &\ncat ready\n");
	assert_finding(RUN(.command = "sh start", .options = "--wait=0"), "leak");
}

/* There, as in most containers, no lock shows that a process still has the records mapped. */
static void waits_for_a_daemon_on_overlayfs(void **state G_GNUC_UNUSED)
{
	write_scratch("enter", "mount -t tmpfs tmpfs top && mkdir top/lower top/upper top/work &&\n"
			       "mount -t overlay -o lowerdir=top/lower,upperdir=top/upper,"
			       "workdir=top/work overlay top && TMPDIR=$PWD/top exec \"$@\"\n");
	if (run_shell("mkdir top && unshare -rm sh enter true")->status != 0)
		skip();
	assert_status(run_shell("unshare -rm sh enter fencepost " ENDINGS "daemonized clean"), 0);
	assert_status(run_shell("unshare -rm sh enter fencepost " ENDINGS "daemonized leak"),
		      STATUS_FINDINGS);
}

static void notices_a_spawn_that_it_could_not_examine(void **state G_GNUC_UNUSED)
{
	run_shell("mkdir elsewhere; cp $VICTIMS/verdict/bugs elsewhere/program");
	assert_clean(run_victim("verdict/endings spawns_elsewhere clean", ""));
	run_shell("cp $VICTIMS/verdict/bugs-static elsewhere/program");
	assert_status(run_victim("verdict/endings spawns_elsewhere clean", ""), STATUS_UNCHECKED);
}

static void reports_by_preload_without_libc(void **state G_GNUC_UNUSED)
{
	static const char *const ends[] = { "raw_exit error", "signalled error 9" };

	for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
		assert_contains(preloaded_output(format_text(ENDINGS "%s", ends[i])),
				"found double-free", "second free of", "misbehave");
	assert_string_equal(preloaded_output(ENDINGS "raw_exit clean"), "status 0\n");

	g_auto(GStrv) parts =
		g_strsplit(preloaded_output(ENDINGS "misbehave error"), "second free of", -1);
	assert_int_equal(g_strv_length(parts), 2);
}

static void an_extension_makes_the_process_the_users(void **state G_GNUC_UNUSED)
{
	const char *command = "env LD_PRELOAD=$VICTIMS/verdict/extension.so true";

	assert_finding(RUN(.command = command, .env = "LEAK=1"), "leak");

	const struct run *run = RUN(.command = command);
	assert_status(run, BY_SIGNAL(SIGHUP));
	assert_lacks(run->err, "only system programs");
}

static void a_system_programs_child_is_scanned_on_request(void **state G_GNUC_UNUSED)
{
	const char *victim = "verdict/endings raw_fork leak";
	const struct run *run = run_victim(victim, "--system-prefix=$VICTIMS");

	assert_clean(run);
	assert_lacks(run->err, "leak");
	assert_finding(run_victim(victim, "--system-prefix=$VICTIMS --system-leaks"), "leak");
	assert_status(run_victim("verdict/endings raw_fork error", "--system-prefix=$VICTIMS"),
		      STATUS_FINDINGS);
}

static void options_name_the_users_programs(void **state G_GNUC_UNUSED)
{
	static const char *const options[] = { "--user", "--only", "--require" };
	const char *victim = "verdict/endings misbehave leak";
	const struct run *run = run_victim(victim, "--system-prefix=$VICTIMS");

	assert_clean(run);
	assert_contains(run->err, "only system programs ran", "--user");
	for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
		const char *given = format_text("--system-prefix=$VICTIMS %s=endings", options[i]);

		assert_status(run_victim(victim, given), STATUS_FINDINGS);
		assert_status(RUN(.victim = victim, .options = given, .mode = RUN_PRELOAD),
			      STATUS_FINDINGS);
	}
}

static void a_report_cut_anywhere_is_not_clean(void **state G_GNUC_UNUSED)
{
	assert_status(run_shell("mkdir out; fencepost --json=out/a.json true; echo '{\"fo\": 1}' "
				">out/other.json; fencepost report out"),
		      0);
	for (int length = 0; length < 40; length += 3)
		assert_status(run_shell("head -c %d out/a.json >out/b.json; fencepost report out",
					length),
			      STATUS_UNCHECKED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(waits_for_a_program_that_is_starting),
		harness_test(finds_a_process_in_another_pid_namespace),
		harness_test(waits_for_a_daemon_on_overlayfs),
		harness_test(notices_a_spawn_that_it_could_not_examine),
		harness_test(reports_by_preload_without_libc),
		harness_test(an_extension_makes_the_process_the_users),
		harness_test(a_system_programs_child_is_scanned_on_request),
		harness_test(options_name_the_users_programs),
		harness_test(a_report_cut_anywhere_is_not_clean),
	};

	return RUN_TABLE(scanned, check_scanned) + RUN_TABLE(cases, check_case) +
	       RUN_TABLE(formats, check_format) + cmocka_run_group_tests(tests, NULL, NULL);
}
