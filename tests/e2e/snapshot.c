/* `fencepost snapshot`: what it finds, and that the process carries on. */
#include "tests/support/harness.h"

#include <unistd.h>

#define UNDER_CLI "fencepost --json=end.json --"
#define BY_PRELOAD "env LD_PRELOAD=\"$LIBFENCEPOST\" FENCEPOST_OPTIONS=--json=end.json"

/* Starts the server, runs steps and stops it. The status is the server's. */
static const struct run *with_server(const char *wrapper, const char *habit, const char *steps)
{
	return run_shell("mkfifo in out\n"
			 "%s \"$VICTIMS/leak/server\" %s <in >out 2>log &\n"
			 "job=$!\n"
			 "exec 3>in 4<out\n"
			 "read -r pid <&4\n"
			 "ask() { echo >&3; read -r pid <&4; }\n"
			 "snap() { fencepost snapshot --json=\"$1\" \"${2-$pid}\"; echo $?; }\n"
			 "%s\n"
			 "ask; exec 3>&-; wait $job",
			 wrapper, habit, steps);
}

/* The first, or NULL. */
static const json_t *finding_from(const char *file, const char *marker)
{
	const json_t *findings = json_at(read_scratch_json(file), "findings");

	for (size_t i = 0; i < json_array_size(findings); i++) {
		if (stack_is_at(json_array_get(findings, i), "alloc", marker))
			return json_array_get(findings, i);
	}
	return NULL;
}

static const struct way {
	const char *name, *wrapper;
} ways[] = { { "under the CLI", UNDER_CLI }, { "by preload", BY_PRELOAD } };

static void check_leaks(void **state)
{
	const struct way *way = *state;
	const struct run *run =
		with_server(way->wrapper, "leak", "snap 0.json; ask; ask; snap 1.json $job");

	assert_string_equal(run->out, "0\n23\n");
	assert_int_equal(json_int_at(finding_from("1.json", "leak"), "leak.blocks"), 2);
	/* The final report counts each block once. */
	assert_status(run, STATUS_FINDINGS);
	assert_int_equal(json_int_at(finding_from("end.json", "leak"), "leak.blocks"), 3);
}

static void the_second_snapshot_names_the_stack_that_grew(void **state)
{
	const struct run *run = with_server(UNDER_CLI, "grow",
					    "ask; snap 1.json; ask; ask; snap 2.json; snap 3.json");

	(void)state;
	assert_status(run, 0);
	assert_string_equal(run->out, "0\n0\n0\n");
	assert_null(finding_from("1.json", "grow"));
	assert_int_equal(json_int_at(finding_from("2.json", "grow"), "leak.bytes"), 2 * 64);
	assert_null(finding_from("3.json", "grow"));
}

static void the_first_snapshot_shows_the_largest_holders(G_GNUC_UNUSED void **state)
{
	const struct run *run = with_server(UNDER_CLI, "grow", "ask; ask; snap 1.json");
	const json_t *live = json_at(read_scratch_json("1.json"), "processes.0.profile.live");

	assert_string_equal(run->out, "0\n");
	assert_int_equal(json_int_at(live, "bytes"),
			 json_int_at(read_scratch_json("1.json"), "processes.0.usage.live_bytes"));
	assert_contains(run->err, "live now: ", "%, 128 bytes in 2 blocks, allocated at");
	assert_null(json_at(read_scratch_json("end.json"), "processes.0.profile"));
}

static void a_snapshot_has_the_profile_so_far(G_GNUC_UNUSED void **state)
{
	const struct run *run = with_server("fencepost --profile --", "grow", "ask; snap 1.json");

	assert_contains(run->err, "live now: ", "peak: ", "allocated in all: ");
}

static void reachable_blocks_are_listed_on_request(G_GNUC_UNUSED void **state)
{
	const struct run *run = with_server(
		BY_PRELOAD, "grow",
		"ask; fencepost snapshot --show-leaks=reachable --json=1.json $pid; echo $?");

	assert_string_equal(run->out, "0\n");
	assert_string_equal(json_text_at(finding_from("1.json", "grow"), "leak.class"),
			    "reachable");
	assert_contains(run->err, "held by: global");
	assert_null(finding_from("end.json", "grow"));
}

static void damage_is_in_the_snapshot_and_in_the_final_report(void **state)
{
	const struct run *run = with_server(UNDER_CLI, "damage", "ask; snap 1.json");

	(void)state;
	assert_string_equal(run->out, "23\n");
	assert_string_equal(json_text_at(finding_from("1.json", "damage"), "kind"), "overflow");
	assert_string_equal(json_text_at(finding_from("end.json", "damage"), "kind"), "overflow");
}

static void nothing_stays_behind(void **state)
{
	const struct run *run = with_server(BY_PRELOAD, "clean",
					    "ls /proc/$pid/task >before\n"
					    "for i in 1 2 3 4 5; do snap 1.json; ask; done\n"
					    "ls /proc/$pid/task | cmp - before\n"
					    "ls -l /proc/$pid/fd | grep -c socket");

	(void)state;
	assert_status(run, 0);
	assert_string_equal(run->out, "0\n0\n0\n0\n0\n2\n"); /* the server has a pair of sockets */
}

static void other_processes_are_refused_unharmed(void **state)
{
	const struct run *run =
		with_server("", "clean", "snap 1.json; snap 1.json 0; snap 1.json 2147483647");

	(void)state;
	assert_status(run, 0);
	assert_string_equal(run->out, "125\n125\n125\n");
	assert_contains(run->err, "not running under fencepost", "not a process id", "no process");
}

/* A program that is left out stands for one that has not started to listen yet. */
static void a_request_does_not_end_a_process_that_has_just_called_exec(void **state)
{
	const struct run *run = run_shell("cp /bin/sh deaf\n"
					  "fencepost --skip='*deaf' -- sh -c \"env ./deaf -c 'kill "
					  "-33 \\$\\$; echo alive'; :\"");

	(void)state;
	assert_status(run, 0);
	assert_string_equal(run->out, "alive\n");
}

static void only_the_owner_can_ask(void **state)
{
	(void)state;
	require_program("setpriv");
	if (getuid() != 0)
		skip();

	/* Through a descriptor, because the other user may not reach the build tree. */
	const struct run *run = with_server(BY_PRELOAD, "clean",
					    "setpriv --reuid=65534 /proc/self/fd/5 snapshot $pid "
					    "5<\"$(command -v fencepost)\"; echo $?");
	assert_status(run, 0);
	assert_string_equal(run->out, "125\n");
	assert_contains(run->err, "another user");
}

/* With reruns, the command's first child is the one that copies the input. */
static void the_commands_id_stands_for_its_program(G_GNUC_UNUSED void **state)
{
	const struct run *run = with_server("fencepost --thorough --", "",
					    "snap 1.json $job; kill $job; wait $job; exit 0");

	assert_int_equal(json_array_size(json_at(read_scratch_json("1.json"), "processes")), 1);
	assert_lacks(run->err, "not running under fencepost");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(the_commands_id_stands_for_its_program),
		harness_test(the_second_snapshot_names_the_stack_that_grew),
		harness_test(the_first_snapshot_shows_the_largest_holders),
		harness_test(a_snapshot_has_the_profile_so_far),
		harness_test(reachable_blocks_are_listed_on_request),
		harness_test(damage_is_in_the_snapshot_and_in_the_final_report),
		harness_test(nothing_stays_behind),
		harness_test(other_processes_are_refused_unharmed),
		harness_test(a_request_does_not_end_a_process_that_has_just_called_exec),
		harness_test(only_the_owner_can_ask),
	};

	return RUN_TABLE(ways, check_leaks) + cmocka_run_group_tests(tests, NULL, NULL);
}
