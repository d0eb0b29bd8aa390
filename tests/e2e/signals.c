/* Programs see the signal handling that they set up, and guard pages work regardless. */
#include "tests/e2e/twins.h"

#include <signal.h>

#define GUARDED(name)                                                                 \
	{                                                                             \
		"calls/signals " name, "overflow", "touch",                           \
			.options = "--guard=all --guard-side=after", .repeated = true \
	}

static const struct twins hosts[] = {
	GUARDED("flags"),	GUARDED("tiny_stack"),	   GUARDED("aliases"),
	GUARDED("defaults"),	GUARDED("jumps"),	   GUARDED("restored"),
	GUARDED("blocked"),	GUARDED("threads"),	   GUARDED("timer"),
	GUARDED("pending"),	GUARDED("masked_handler"), GUARDED("execs"),
	GUARDED("vforks"),	GUARDED("c11_threads"),	   GUARDED("adopted_stack"),
	GUARDED("raw_unblock"),
};

static const struct twins deaths[] = {
	{ .victim = "calls/signals aborts", .kind = "overflow" },
	{ .victim = "calls/signals terminated", .kind = "leak", .at = "lose" },
	{ .victim = "calls/signals interrupted", .kind = "leak", .at = "lose" },
};

static const struct crash {
	const char *victim, *at;
	int signal;
} crashes[] = {
	{ "calls/signals crash", "fault", SIGSEGV },
	{ "calls/signals crash_blocked", "fault", SIGSEGV },
	{ "calls/signals crash_in_handler", "fault", SIGSEGV },
	{ "calls/signals recurse", "recurse", SIGSEGV },
	{ "calls/signals divide", "divide", SIGFPE },
	{ "calls/signals trap", "trap", SIGILL },
};

static void check_crash(void **state)
{
	const struct crash *row = *state;
	const struct run *run = assert_as_native(row->victim, NULL);

	assert_int_equal(run->signal, row->signal);
	assert_stack_at(run, assert_finding(run, "crash"), "error", row->at);
	assert_int_equal(RUN(.victim = row->victim, .mode = RUN_PRELOAD)->signal, row->signal);
}

int main(void)
{
	return RUN_TABLE_ON_BOTH_BACKENDS(hosts, check_twins) + RUN_TABLE(deaths, check_twins) +
	       RUN_TABLE(crashes, check_crash);
}
