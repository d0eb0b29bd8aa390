/* undisturbed.c - correct programs that a checker could hang, kill or accuse. */
#include "tests/e2e/twins.h"

static const struct twins corners[] = {
	{ .victim = "hosts/corners old_overlap", .kind = "overlap", .at = "overlap" },
	{ .victim = "hosts/corners old_spawn" },
	{ .victim = "hosts/corners exact_widths", .kind = "overflow", .at = "widths" },
	{ .victim = "hosts/corners bad_base", .kind = "overflow", .at = "base" },
	{ .victim = "hosts/corners early_match", .kind = "overflow", .at = "match" },
	{ .victim = "hosts/corners cancelled_statistics" },
	{ .victim = "hosts/corners evicted_page", .kind = "leak", .at = "evicted" },
	{ .victim = "hosts/corners small_stack" },
	{ .victim = "hosts/corners busy_threads" },
	{ .victim = "hosts/corners aligned_limit" },
	{ .victim = "hosts/corners passed_limit" },
	{ .victim = "hosts/corners popen_beside_fork" },
};

static const char *const handlers[] = { "exits", "exits_at_once", "allocates", "jumps",
					"keeps_flags" };

/* Not compared with a native run, which may corrupt glibc's heap. */
static void check_handler(void **state)
{
	const char *victim = format_text("hosts/handlers %s", *(const char **)*state);

	for (int round = 0; round < 4; round++) {
		bool bug = round % 2;
		const struct run *run =
			RUN(.victim = format_text("%s %s", victim, bug ? "bug" : ""),
			    .mode = round < 2 ? RUN_CLI : RUN_PRELOAD, .timeout = 20);

		assert_string_equal(run->out, "done\n");
		assert_status(run, bug ? STATUS_FINDINGS : 0);
		assert_int_equal(count_findings(run, NULL), bug);
		if (bug)
			assert_stack_at(run, assert_finding(run, "leak"), "alloc", "lose");
	}
}

static const char *const waits[] = { "frame", "variable", "timer" };

static void check_wait_outlasts_snapshot(void **state)
{
	const struct run *run = run_shell("mkfifo in out\n"
					  "fencepost $VICTIMS/hosts/waiter %s <in >out & job=$!\n"
					  "exec 3>in 4<out; read -r pid <&4; sleep 0.1\n"
					  "fencepost snapshot $pid; echo $?\n"
					  "echo >&3; wait $job",
					  *(const char **)*state);

	assert_string_equal(run->out, "0\n");
	assert_status(run, 0);
}

/* ldd tries each loader that is installed, the 32-bit one too. */
static void ldd_is_a_system_program(void **state)
{
	(void)state;
	require_program("ldd");
	assert_clean(RUN(.command = "ldd /bin/sh"));
}

/* Prints the routines that we define once, though glibc has different code for their versions. */
#define UNVERSIONED                                                                           \
	"libc=$(ldd $LIBFENCEPOST | awk '/libc.so/ { print $3 }')\n"                          \
	"{ nm -D --defined-only $libc; echo; nm -D --defined-only $LIBFENCEPOST; } | awk '\n" \
	"!NF { ours = 1 }\n"                                                                  \
	"!ours { sub(/@.*/, \"\", $3); if (!seen[$3, $1]++) bodies[$3]++ }\n"                 \
	"ours && bodies[$3] > 1 { print $3 }'"

static void each_old_version_with_its_own_meaning_is_exported(void **state)
{
	(void)state;
	require_program("nm");
	/* The old realpath() differs only in refusing to allocate. */
	assert_string_equal(run_shell("%s", UNVERSIONED)->out, "realpath\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(ldd_is_a_system_program),
		harness_test(each_old_version_with_its_own_meaning_is_exported),
	};

	return RUN_TABLE(corners, check_twins) +
	       RUN_TABLE_ON_BOTH_BACKENDS(handlers, check_handler) +
	       RUN_TABLE(waits, check_wait_outlasts_snapshot) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
