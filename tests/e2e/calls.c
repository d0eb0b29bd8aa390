/* Checked libc calls. */
#include "tests/e2e/twins.h"

#include <gnu/libc-version.h>

static const struct probe_run {
	const char *options, *mode, *kind;
} probe_runs[] = {
	{ "--guard=none", "short", "overflow" },
	{ "--guard=none", "freed", "use-after-free" },
}, guarded_probe_runs[] = {
	{ "--guard=all --guard-side=after --exact", "short", "overflow" },
	{ "--guard=all", "freed", "use-after-free" },
};

/* The victim lists its calls, and each must have made one finding that names it. */
static void check_probes(void **state)
{
	/* The victim calls __memcmpeq(), which came after that release. */
	if (g_str_equal(gnu_get_libc_version(), "2.34"))
		skip();

	const struct probe_run *row = *state;
	const struct run *run = run_victim(format_text("calls/probes %s", row->mode), row->options);
	const char *found = "";
	json_t *finding;
	size_t i;

	assert_status(run, STATUS_FINDINGS);
	json_array_foreach(json_at(run->json, "findings"), i, finding)
	{
		const char *message = json_text_at(finding, "message");
		const char *entry = json_text_at(finding, "stacks.error.0.function");

		if (strcmp(json_text_at(finding, "kind"), row->kind) != 0 ||
		    strcmp(json_text_at(finding, "detected"), "call") != 0)
			fail_run(run, "unexpected finding in %s: %s", entry, message);
		for (json_int_t n = json_int_at(finding, "count"); n > 0; n--)
			found = format_text("%s%s %s\n", found, entry,
					    strstr(message, "write") ? "write" : "read");
	}
	assert_string_equal(sorted_calls(found), sorted_calls(run->out));

	const struct run *exact = assert_as_native("calls/probes exact", row->options);
	assert_int_equal(json_array_size(json_at(exact->json, "findings")), 0);
}

static const struct twins edges[] = {
	{ .victim = "calls/edges copy_overlap", .kind = "overlap", .at = "copy_overlap" },
	{ .victim = "calls/edges string_overlap", .kind = "overlap", .at = "string_overlap" },
	{ .victim = "calls/edges append_overlap", .kind = "overlap", .at = "append_overlap" },
	{ .victim = "calls/edges underflow", .kind = "underflow", .at = "underflow" },
	{ "calls/edges negative_size", "overflow", "negative_size", .options = "--guard=none" },
	{ .victim = "calls/edges forgot_terminator",
	  .kind = "overflow",
	  .at = "forgot_terminator" },
	{ .victim = "calls/edges scanned_word", .kind = "overflow", .at = "scanned_word" },
	{ "calls/edges scanned_word", "overflow", "scanned_word", .options = "--guard=none" },
	{ "calls/edges scanned_numbers", "overflow", .at = "scanned_numbers" },
	{ "calls/edges scanned_freed", "use-after-free", .at = NULL },
	{ "calls/edges scanned_freed", "use-after-free", "scanned_freed",
	  .options = "--guard=none" },
	{ "calls/edges compared_prefix", "overflow", .at = "compared_prefix" },
	{ "calls/edges unset_path", "uninitialized", .at = "unset_path" },
	{ "calls/edges boundless_read", "overflow", .at = "boundless_read" },
	{ .victim = "calls/edges damage_then_exec", .kind = "overflow" },
	{ "calls/edges unwritten", "uninitialized", "unwritten", .advisory = true },
	{ .victim = "calls/edges fortified" },
	{ .victim = "calls/edges print_onto_itself" },
	{ .victim = "calls/edges odd_formats" },
	{ .victim = "calls/edges wild_pointers" },
	{ "calls/edges aligned_blocks", .options = "--guard=none" },
	{ .victim = "calls/edges protected_tail" },
	{ .victim = "calls/edges loader_error" },
	{ .victim = "calls/edges long_text" },
	{ .victim = "calls/mocked" },
};

static void asprintf_keeps_its_frame(void **state G_GNUC_UNUSED)
{
	assert_as_native("calls/edges allocated_print", NULL);
	assert_contains(run_victim("calls/edges allocated_print bug", NULL)->err, "in asprintf",
			"in allocated_print");
}

/* Such a reference would send the library's own calls through its checks. */
static void library_calls_no_entry_point(void **state G_GNUC_UNUSED)
{
	require_program("readelf");

	const struct run *run = run_shell("readelf -rW \"$LIBFENCEPOST\" | "
					  "awk '$3 ~ /GLOB_DAT|JUMP_SLOT/ && $4 !~ /^0+$/ && $5 !~ "
					  "/alloc|free/ { print $5 }'");
	assert_string_equal(run->out, "");
	assert_string_equal(run->err, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = { harness_test(asprintf_keeps_its_frame),
					    harness_test(library_calls_no_entry_point) };

	return RUN_TABLE(probe_runs, check_probes) +
	       RUN_TABLE_ON_BOTH_BACKENDS(guarded_probe_runs, check_probes) +
	       RUN_TABLE(edges, check_twins) + cmocka_run_group_tests(tests, NULL, NULL);
}
