/* hosts.c - correct programs of the kinds that break heap checkers, and tools that trace them. */
#include "tests/e2e/twins.h"

#define HABIT(name)                                                          \
	{                                                                    \
		.victim = "hosts/habits " name, .kind = "leak", .at = "lose" \
	}

static const struct twins habits[] = {
	{ .victim = "hosts/mocks", .kind = "leak", .at = "lose" },
	HABIT("before_main"),
	HABIT("in_teardown"),
	HABIT("unwind_tables"),
	HABIT("cancelled"),
	HABIT("small_thread"),
	HABIT("small_coroutine"),
	HABIT("deep_and_bytewise"),
	HABIT("openmp"),
	HABIT("runtime_state"),
	HABIT("write_barrier"),
	HABIT("executable_block"),
	HABIT("advised_blocks"),
	HABIT("profiled"),
	HABIT("sandboxed"),
};

/* Other files test these in depth, on the back end that the kernel suggests. */
static const char *const from_elsewhere[] = {
	"calls/host operators.so exhaustion",
	"calls/operators-private exchange",
	"calls/operators-replaced every_form",
	"leak/roots after_main_thread keep",
	"leak/roots among_busy_threads keep",
	"leak/roots in_short_file keep",
	"leak/roots in_sparse_mapping keep",
	"leak/roots in_suspended_coroutine keep",
	"leak/roots in_unreadable_block keep",
	"process/tree reuse",
	"stack/host deep",
	"stack/host replace",
	"stack/linked",
};

static void check_native(void **state)
{
	assert_as_native(*(const char **)*state, NULL);
}

static const struct tracer {
	const char *program, *options;
} tracers[] = {
	{ "strace", "-f -o /dev/null" },
	{ "gdb", "-batch -nx -return-child-result -ex 'handle SIG33 nostop pass' -ex run --args" },
};

/* The scan stops a thread, which it could not do by ptrace. */
static void check_traced(void **state)
{
	const struct tracer *tracer = *state;
	const char *victim = "\"$VICTIMS/leak/roots\" in_thread_frame";

	require_program(tracer->program);
	if (run_shell("%s %s %s keep", tracer->program, tracer->options, victim)->status != 0)
		skip();

	const struct run *run =
		run_shell("FENCEPOST_OPTIONS='%s --json=report' %s %s env "
			  "LD_PRELOAD=\"$LIBFENCEPOST\" %s lose",
			  backend_option(), tracer->program, tracer->options, victim);
	const json_t *report = read_scratch_json("report");

	assert_status(run, STATUS_FINDINGS);
	assert_string_equal(json_text_at(report, "processes.0.leak_scan"), "complete");
	assert_int_equal(json_array_size(json_at(report, "findings")), 1);
}

int main(void)
{
	return RUN_TABLE_ON_BOTH_BACKENDS(habits, check_twins) +
	       RUN_TABLE_ON_BOTH_BACKENDS(from_elsewhere, check_native) +
	       RUN_TABLE_ON_BOTH_BACKENDS(tracers, check_traced);
}
