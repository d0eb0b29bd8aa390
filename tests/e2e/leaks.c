/* The leak scan: its roots, its classes, and how it explains a leak. */
#include "tests/support/harness.h"

enum { SKIPPED = 77, NODE = 32, HEAD = 100 };

static const struct root_case {
	const char *name;
	const char *holder; /* as --show-leaks=reachable names it */
} roots[] = {
	{ "in_global", "global" },
	{ "in_tls", "tls" },
	{ "in_key", "tls" },
	{ "in_frame", "stack" },
	{ "in_frame_at_exit", "stack" },
	{ "in_frame_at_exit_group", "stack" },
	{ "in_callers_register", "register" },
	{ "in_interrupted_register", "register" },
	{ "in_dead_frame", "stack" },
	{ "in_mapping", "mapping" },
	{ "in_break", "mapping" },
	{ "in_sparse_mapping", "mapping" },
	{ "in_sparse_block", "global" },
	{ "in_short_file", "mapping" },
	{ "in_private_file", "mapping" },
	{ "in_shared_mapping", "mapping" },
	{ "in_read_only_mapping", "mapping" },
	{ "in_unreadable_block", "global" },
	{ "in_epoll", "runtime" },
	{ "in_timer", "runtime" },
	{ "as_signal_stack", "runtime" },
	{ "in_thread_frame", "stack" },
	{ "in_thread_tls", "tls" },
	{ "in_thread_dead_frame", "stack" },
	{ "in_thread_register", "register" },
	{ "in_thread_vector", "register" },
	{ "in_register_over_entry", "register" },
	{ "over_syscall_instruction", "stack" },
	{ "over_syscall_function", "stack" },
	{ "in_thread_result", NULL },
	{ "after_main_thread", "stack" },
	{ "in_suspended_coroutine", NULL },
	{ "below_coroutine", "stack" },
	{ "below_signal_stack", "stack" },
	{ "without_descriptors", "mapping" },
	{ "without_memory", "mapping" },
	{ "without_proc", "mapping" },
	{ "as_another_user", "mapping" },
	{ "in_forked_child", "global" },
	{ "in_openmp_team", "tls" },
	{ "among_busy_threads", "global" },
};

static const json_t *leak_from(const struct run *run, const char *marker)
{
	size_t i;
	const json_t *finding;

	json_array_foreach(json_at(run->json, "findings"), i, finding)
	{
		if (stack_is_at(finding, "alloc", marker))
			return finding;
	}
	fail_run(run, "no finding was allocated at @%s", marker);
}

static const struct run *run_root(const char *victim, const char *name, const char *fate,
				  const char *options)
{
	const struct run *run =
		run_victim(format_text("leak/%s %s %s", victim, name, fate), options);

	if (run->status == SKIPPED)
		skip();
	return run;
}

static void assert_only_leak(const struct run *run)
{
	assert_status(run, STATUS_FINDINGS);
	assert_int_equal(count_findings(run, NULL), 1);
	assert_string_equal(json_text_at(leak_from(run, "block"), "leak.class"), "definite");
}

static void check_root(void **state)
{
	const struct root_case *c = *state;

	assert_only_leak(run_root("roots", c->name, "lose", ""));
	assert_only_leak(run_root("roots-O2", c->name, "lose", ""));

	const struct run *run = run_root("roots-O2", c->name, "keep", "");
	assert_clean(run);
	assert_string_equal(json_text_at(run->json, "processes.0.leak_scan"), "complete");

	run = run_root("roots", c->name, "keep", "--show-leaks=reachable,possible");
	assert_clean(run);
	if (c->holder)
		assert_string_equal(json_text_at(leak_from(run, "block"), "leak.chain.0.holder"),
				    c->holder);
}

static void a_thread_that_will_not_stop_is_not_accused(void **state)
{
	const struct run *run = run_root("roots", "beside_unstoppable_thread", "lose", "");

	(void)state;
	assert_only_leak(run);
	assert_string_equal(json_text_at(run->json, "processes.0.leak_scan"), "partial");
}

/* Each has one finding, at @head. */
static const struct shape_case {
	const char *name, *leak_class;
	int heads, nodes, cycle;
} shapes[] = {
	{ "list", "definite", 1, 9, 0 },
	{ "long_list", "definite", 1, 200000, 0 },
	{ "three_lists", "definite", 3, 6, 0 },
	{ "ring", "definite", 1, 3, 4 },
	{ "ring_with_older_tail", "definite", 1, 3, 2 },
	{ "head_of_ring", "definite", 1, 2, 0 },
	{ "ring_of_older_ring", "definite", 1, 3, 2 },
	{ "self_pointer", "definite", 1, 0, 0 },
	{ "then_errx", "definite", 1, 0, 0 },
	{ "then_raise", "definite", 1, 0, 0 },
	{ "then_exit_in_handler", "definite", 1, 0, 0 },
	{ "past_the_end", "definite", 1, 0, 0 },
	{ "interior", "possible", 1, 0, 0 },
	{ "low_tag", "possible", 1, 0, 0 },
	{ "high_tag", "possible", 1, 0, 0 },
};

static void check_shape(void **state)
{
	const struct shape_case *c = *state;
	bool lost = g_str_equal(c->leak_class, "definite");
	const struct run *run =
		run_victim(format_text("leak/shapes-O2 %s", c->name), "--show-leaks=possible");
	const json_t *finding = leak_from(run, "head");

	assert_status(run, lost ? STATUS_FINDINGS : 0);
	assert_int_equal(count_findings(run, NULL), lost);
	assert_string_equal(json_text_at(finding, "leak.class"), c->leak_class);
	assert_int_equal(json_int_at(finding, "leak.blocks"), c->heads + c->nodes);
	assert_int_equal(json_int_at(finding, "leak.bytes"), c->heads * HEAD + c->nodes * NODE);
	assert_int_equal(MAX(json_int_at(finding, "leak.cycle_blocks"), 0), c->cycle);
}

#define STRICT "--leaks=definite,indirect,possible"
static const struct e2e_case cases[] = {
	{ "leak/shapes-O2 interior_then_start", STRICT, .status = 0 },
	{ "leak/shapes-O2 empty_block", STRICT, .status = 0 },
	{ "leak/shapes-O2 cookies", STRICT, .status = 0 },
	{ "leak/shapes-O2 second_base_pointer", STRICT, .status = 0 },
	{ "leak/shapes-O2 length_prefixes", STRICT, .status = 0 },
	{ "leak/shapes-O2 runtime_blocks", "--leaks=all", .status = 0 },
	{ "leak/shapes-O2 open_stream", "--leaks=all", STATUS_FINDINGS, .kind = "leak",
	  .alloc_at = "stream" },
	{ "leak/shapes-O2 interior", STRICT, STATUS_FINDINGS, .kind = "leak" },
	{ "leak/shapes-O2 list", "--leaks=indirect", STATUS_FINDINGS, .report = { "indirectly" } },
	{ "leak/shapes-O2 ring", "", STATUS_FINDINGS, .report = { "cycle" } },
	{ "leak/shapes-O2 list", "", STATUS_FINDINGS, RUN_PRELOAD, .kind = "leak",
	  .alloc_at = "head" },
};

static void a_reachable_block_shows_what_holds_it(void **state)
{
	const struct run *run = run_victim("leak/shapes-O2 chain", "--show-leaks=reachable");
	const json_t *chain = json_at(leak_from(run, "node"), "leak.chain");

	(void)state;
	assert_clean(run);
	assert_int_equal(json_array_size(chain), 2);
	assert_string_equal(json_text_at(chain, "0.name"), "global");
	assert_int_equal(json_int_at(chain, "1.size"), HEAD);
}

static void a_lost_block_shows_where_its_holder_was_freed(void **state)
{
	const struct run *run = run_victim("leak/shapes-O2 freed_holder", "--leak-origins");

	(void)state;
	assert_stack_at(run, leak_from(run, "node"), "origin", "drop");
	run = run_victim("leak/shapes-O2 list", "--leak-origins");
	assert_int_equal(json_array_size(json_at(leak_from(run, "head"), "stacks.origin")), 0);
}

/* Lazy binding would overwrite the spill slots, on some processors. */
static void a_spilled_pointer_hides_no_leak(void **state)
{
	const struct run *run = RUN(.victim = "leak/shapes-O2 then_errx", .env = "LD_BIND_NOW=1");

	(void)state;
	assert_status(run, STATUS_FINDINGS);
	assert_string_equal(json_text_at(leak_from(run, "head"), "leak.class"), "definite");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(a_spilled_pointer_hides_no_leak),
		harness_test(a_thread_that_will_not_stop_is_not_accused),
		harness_test(a_reachable_block_shows_what_holds_it),
		harness_test(a_lost_block_shows_where_its_holder_was_freed),
	};

	return RUN_TABLE(roots, check_root) + RUN_TABLE(shapes, check_shape) +
	       RUN_TABLE(cases, check_case) + cmocka_run_group_tests(tests, NULL, NULL);
}
