/* The calls of <fencepost.h>. */
#include "tests/support/harness.h"

#include <string.h>

/* A case of the victim "calls": under fencepost, and what it prints by itself. */
static const struct call_case {
	struct e2e_case checked;
	const char *native;
} calls[] = {
	{ { "active", .out = "1 1 1 " }, "0 0 1 " },
	{ { "leaks", "", STATUS_FINDINGS, .out = "1 2 0 ", .kind = "leak", .alloc_at = "lost" },
	  "0 0 0 " },
	{ { "no-leaks", .out = "0 " }, "0 " },
	{ { "live", .out = "2 ", .report = { "200 bytes in 2 blocks still allocated", "live" } },
	  "0 " },
	{ { "release", .out = "2 1 0 " }, "0 0 0 " },
	{ { "release-then-use", "", STATUS_FINDINGS, .out = "1 ", .kind = "use-after-free",
	    .report = { "fencepost_release" }, .error_at = "use", .free_at = "release" },
	  "0 " },
	{ { "release-then-free", "", STATUS_FINDINGS, .out = "1 ", .kind = "double-free",
	    .free_at = "release", .absent = "fencepost.h" },
	  "0 " },
	{ { "release-spares-runtime", .out = "kept 3 0 1 1 1 1 kept 3 0 1 1 1 1 " },
	  "kept 3 0 1 1 1 1 kept 3 0 1 1 1 1 " },
	{ { "release-frees-gifts", .out = "one 4 " }, "one 0 " },
	{ { "release-own-thread", .out = "1 " }, "0 " },
	{ { "release-on-large-heap", .out = "0 0 " }, "" },
	{ { "release-in-child", .out = "2 " }, "0 " },
	{ { "right-size", .out = "" }, "" },
	{ { "wrong-size", "", STATUS_FINDINGS, .kind = "size-mismatch", .error_at = "sized" },
	  "0 " },
	{ { "check", "", STATUS_FINDINGS, .out = "0 1 0 ", .kind = "overflow",
	    .report = { "1 error;" }, .error_at = "damage" },
	  "0 0 0 " },
	{ { "check", "--access=none", STATUS_FINDINGS, .out = "0 1 0 ", .kind = "overflow",
	    .error_at = "check" },
	  "0 0 0 " },
	{ { "stats", .out = "1 1 1000 2 1000 1000 1 1 " }, "0 0 0 0 0 0 0 1 " },
	{ { "describe", .out = "1 1 0 0 ",
	    .report = { "at offset 8 of a 24-byte block",
			"allocated at:\n    in malloc\n  > in describe", "freed at:\n    in free",
			"stack" } },
	  "0 0 0 0 " },
	{ { "ignore", .out = "1 1 0 0 0 " }, "0 0 0 0 0 " },
	{ { "ignore-ends", "", STATUS_FINDINGS, .kind = "leak" }, "" },
	{ { "fail", .out = "1 1 1 0 1 1 " }, "0 1 1 1 1 1 " },
	{ { "glibc-inquiries", .out = "1 1 1 1 1 1 0 ",
	    .report = { "in use bytes", "<malloc version=\"1\">", "type=\"live\"", "</malloc>" } },
	  "1 1 1 1 1 1 0 " },
};

static void check_variant(struct e2e_case row, const char *victim)
{
	void *state = &row;

	row.victim = victim;
	check_case(&state);
}

static void check_call(void **state)
{
	static const char *const builds[] = { "calls", "calls-O2", "calls-cxx" };
	const struct call_case *row = *state;

	for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
		const char *victim = format_text("api/%s %s", builds[i], row->checked.victim);

		check_variant(row->checked, victim);
		check_variant((struct e2e_case){ .mode = RUN_NATIVE,
						 .out = row->native,
						 .absent = "fencepost" },
			      victim);
	}
}

static const struct e2e_case pools_anywhere[] = {
	{ "clean", .out = "0 " },
	{ "leak", "", STATUS_FINDINGS, .out = "2 ",
	  .report = { "116 bytes", "fencepost_pool_alloc" }, .kind = "leak", .alloc_at = "take" },
	{ "leak-at-exit", "", STATUS_FINDINGS, .report = { "32 bytes in 2 blocks", "cycle" },
	  .kind = "leak", .alloc_at = "take" },
	{ "double-free", "", STATUS_FINDINGS, .report = { "16-byte object of pool \"nodes\"" },
	  .kind = "double-free", .error_at = "again", .alloc_at = "take", .free_at = "give" },
	{ "wrong-pool", "", STATUS_FINDINGS, .report = { "wrong pool", "\"edges\"", "\"nodes\"" },
	  .kind = "mismatched-free", .error_at = "give", .alloc_at = "take" },
	{ "wild-free", "", STATUS_FINDINGS, .kind = "invalid-free" },
	{ "destroy", .out = "2 " },
	{ "ignore", .out = "1 " },
	{ "nested", .out = "1 1 " },
};

static void check_pool(void **state)
{
	static const char *const backings[] = { "malloc", "mmap", "static" };
	const struct e2e_case *row = *state;

	for (size_t i = 0; i < G_N_ELEMENTS(backings); i++)
		check_variant(*row, format_text("api/pools %s %s", row->victim, backings[i]));
	check_variant((struct e2e_case){ .mode = RUN_NATIVE, .absent = "fencepost" },
		      format_text("api/pools %s", row->victim));
}

static const struct e2e_case others[] = {
	{ "api/calls active", .mode = RUN_PRELOAD, .out = "1 1 1 " },
	{ "api/calls live", .mode = RUN_PRELOAD, .report = { "still allocated" } },
	{ "api/calls leaks", "--guard=none", STATUS_FINDINGS, RUN_PRELOAD, .out = "1 2 0 " },
	{ "api/calls release", "--guard=none", .out = "2 1 0 " },
	{ "api/calls release-concurrently", .out = "0 " },
	{ "api/pools use-destroyed", .report = { "pool that was destroyed" } },
	{ "api/pools free-arena", .absent = "fencepost_pool_alloc" },
	{ "api/pools describe", .out = "1 ", .report = { "16-byte object of pool \"nodes\"" } },
	{ "api/pools threads", .out = "0 " },
	{ "api/classes class-clean", "--leaks=definite,indirect,possible", .out = "" },
	{ "api/classes class-leak", "", STATUS_FINDINGS, .report = { "Particle::operator new" },
	  .kind = "leak" },
	{ "api/classes class-leak", .mode = RUN_NATIVE, .out = "" },
	{ "api/classes release-strings", .out = "3 " },
	{ "api/classes release-spares-runtime", .out = "1.5 in flight 7 " },
	{ "api/classes fail-new", .out = "bad_alloc " },
};

static void is_inactive_when_skipped(void **state)
{
	(void)state;
	assert_string_equal(run_victim("api/calls active", "--skip='*calls'")->out, "0 0 1 ");
}

static void describes_for_gdb_without_the_header(void **state)
{
	(void)state;
	require_program("gdb");
	write_scratch("plain.c", "#include <stdlib.h>\n"
				 "void stop(char *p) { free(p); }\n"
				 "int main(void) { stop(malloc(24)); }\n");
	const struct run *run = run_shell("cc -g plain.c && gdb -batch -nx -ex \"set exec-wrapper "
					  "env LD_PRELOAD=$LIBFENCEPOST\""
					  " -ex 'break stop' -ex run -ex 'echo stopped\\n'"
					  " -ex 'call (int)fencepost_describe(p + 8)' ./a.out");

	/* No ptrace, or a gdb that cannot save this processor's registers for a call. */
	if (!strstr(run->out, "Breakpoint 1, ") || strstr(run->err, "extended state"))
		skip();
	assert_contains(run->err, "at offset 8 of a 24-byte block", "in malloc",
			"> in main at plain.c:3");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(is_inactive_when_skipped),
		harness_test(describes_for_gdb_without_the_header),
	};

	return RUN_TABLE(calls, check_call) + RUN_TABLE(pools_anywhere, check_pool) +
		       RUN_TABLE(others, check_case) + cmocka_run_group_tests(tests, NULL, NULL) !=
	       0;
}
