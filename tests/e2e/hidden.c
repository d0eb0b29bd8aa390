/* Bugs that might hide: behind another finding, a stale pointer or the kernel, or in a variant of a
 * call. */
#include "tests/support/harness.h"

#include <gnu/libc-version.h>

#include <string.h>

static const struct system_call {
	const char *name, *kind;
	bool needs_guard;
} system_calls[] = {
	{ "fixed_size", "overflow", false },
	{ "counted", "overflow", false },
	{ "offered", "overflow", false },
	{ "descriptor_set", "overflow", false },
	{ "known_request", "use-after-free", false },
	{ "unknown_request", "overflow", true },
	{ "lock_record", "overflow", false },
	{ "read_only", "use-after-free", false },
	{ "by_number", "overflow", false },
	{ "fortified_wait", "use-after-free", true },
};

static void check_system_call(void **state)
{
	const struct system_call *row = *state;
	const char *bug = format_text("verdict/kernel %s bug", row->name);
	const struct run *run = run_victim(bug, "--guard=all");

	assert_finding(run, row->kind);
	assert_int_equal(count_findings(run, NULL), 1);
	assert_string_equal(run->out, "done\n");
	assert_status(RUN(.victim = bug,
			  .options = row->needs_guard ? "--guard=all" : "--guard=none",
			  .mode = RUN_PRELOAD),
		      STATUS_FINDINGS);

	run = run_victim(format_text("verdict/kernel %s clean", row->name), "--guard=all");
	assert_clean(run);
	assert_string_equal(run->out, "done\n");
}

static const struct e2e_case cases[] = {
	{ "verdict/kernel", "--guard=all", .status = 0 },
	{ "verdict/loads deep /nonexistent.so bug", "", STATUS_FINDINGS,
	  .kind = "mismatched-free" },
	{ "verdict/loads deep /nonexistent.so", "", .status = 0 },
	{ "verdict/loads deep libm.so.6 bug", "", 0, .report = { "was not judged" } },
	{ "verdict/loads namespace libm.so.6", "", STATUS_UNCHECKED,
	  .report = { "dlmopen", "--skip=libm.so.6" } },
	{ "verdict/loads namespace libm.so.6", "", STATUS_UNCHECKED, RUN_PRELOAD,
	  .report = { "dlmopen" } },
	{ "verdict/loads namespace libm.so.6", "--skip=libm.so.6", .status = 0 },
	{ "verdict/stale read leak", "", STATUS_FINDINGS, .kind = "leak" },
	{ "verdict/stale read keep", "", .status = 0 },
	{ "verdict/stale epoll leak", "", STATUS_FINDINGS, .kind = "leak" },
	{ "verdict/stale epoll keep", "", .status = 0 },
	{ "verdict/stale epoll leak", "", STATUS_FINDINGS, RUN_PRELOAD, .report = { "100 bytes" } },
	{ "verdict/endings raw_fork leak", "", STATUS_FINDINGS, .kind = "leak" },
	{ "verdict/endings raw_fork clean", "", .status = 0 },
	{ "verdict/endings raw_exec error", "", STATUS_FINDINGS, .kind = "double-free" },
	{ "verdict/endings raw_exec clean", "", .status = 0 },
	{ "verdict/endings spawns_by_descriptor error", "", STATUS_FINDINGS,
	  .kind = "double-free" },
	{ "verdict/endings spawns_by_descriptor clean", "", .status = 0 },
};

static const char all_bugs[] = "abcdefgh";

/* With one bug suppressed, another that follows it must gate. */
static void excusing_one_bug_hides_no_other(void **state G_GNUC_UNUSED)
{
	for (const char *excused = all_bugs; *excused; excused++) {
		const char *alone = format_text("verdict/bugs %c", *excused);

		assert_status(run_victim(alone, "--gen-suppressions=known"), STATUS_FINDINGS);
		assert_clean(run_victim(alone, "--suppressions=known"));
		for (const char *other = all_bugs; *other; other++) {
			if (other != excused)
				assert_status(run_victim(format_text("%s%c", alone, *other),
							 "--suppressions=known"),
					      STATUS_FINDINGS);
		}
	}
}

/* Were each turn recorded, the loop would outlast the time-out. */
static void an_excused_hot_loop_is_cheap_and_hides_nothing(void **state G_GNUC_UNUSED)
{
	static const struct {
		const char *bug, *at, *caller;
	} others[] = { { "write", "write", "known_caller" }, { "caller", "read", "other_caller" } };

	write_scratch("known", "{\nhot\nMemcheck:Addr1\nfun:peek\nfun:turn\nfun:known_caller\n}\n");
	assert_clean(run_victim("verdict/hot 50000000", "--suppressions=known"));
	for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
		const struct run *run =
			run_victim(format_text("verdict/hot 100000 %s", others[i].bug),
				   "--suppressions=known");

		assert_status(run, STATUS_FINDINGS);
		assert_int_equal(count_findings(run, NULL), 1);
		assert_stack_at(run, assert_finding(run, "overflow"), "error", others[i].at);
		assert_contains(run->err, others[i].caller);
	}
}

static GHashTable *exports_of(const char *library)
{
	const struct run *run =
		run_shell("nm -D --defined-only --without-symbol-versions -j %s", library);
	char **names = keep_for_case(g_strsplit(run->out, "\n", -1), (GDestroyNotify)g_strfreev);
	GHashTable *set = keep_for_case(g_hash_table_new(g_str_hash, g_str_equal),
					(GDestroyNotify)g_hash_table_unref);

	assert_status(run, 0);
	for (; *names; names++)
		g_hash_table_add(set, *names);
	return set;
}

/* A header may turn a call into any of these forms, according to how a program is compiled. */
static void every_variant_of_an_entry_point_is_one(void **state G_GNUC_UNUSED)
{
	static const char *const forms[] = {
		"^__(.+)_chk$",	   "^__(.+)_2$",	"^__isoc[0-9]+_(.+)$", "^(.+)64$",
		"^(.+)_unlocked$", "^pidfd_(spawnp?)$", "^(.+[a-z])[2-9]$",
	};
	/* It only looks like one: it parses a _Float64. */
	static const char *const others[] = { "strtof64", NULL };

	require_program("nm");

	GHashTable *ours = exports_of("$LIBFENCEPOST");
	GHashTable *theirs =
		exports_of("$(ldd $VICTIMS/verdict/bugs | awk '/libc[.]so/ { print $3 }')");
	g_autoptr(GList) names = g_hash_table_get_keys(theirs);
	g_autoptr(GString) missing = g_string_new(NULL);

	assert_true(g_hash_table_contains(theirs, "__read_chk"));
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		g_autoptr(GRegex) form = g_regex_new(forms[i], 0, 0, NULL);

		for (const GList *name = names; name; name = name->next) {
			g_autofree char *plain = g_regex_replace(
				form, name->data, -1, 0,
				strstr(forms[i], "pidfd") ? "posix_\\1" : "\\1", 0, NULL);

			if (g_hash_table_contains(ours, plain) &&
			    !g_hash_table_contains(ours, name->data) &&
			    !g_strv_contains(others, name->data))
				g_string_append_printf(missing, " %s", (const char *)name->data);
		}
	}
	assert_string_equal(missing->str, "");
}

static void a_failed_dlmopen_leaves_nothing_unchecked(void **state G_GNUC_UNUSED)
{
	/* Its loader does not list the namespaces. */
	if (g_str_equal(gnu_get_libc_version(), "2.34"))
		skip();
	assert_clean(run_victim("verdict/loads namespace /nonexistent.so", ""));
}

/* Each is either checked or named as a gap, however many there are. */
static void every_library_is_accounted_for(void **state G_GNUC_UNUSED)
{
	enum { LIBRARIES = 4200 };

	/* Without _dl_find_object(), each look-up walks all the libraries. */
	if (g_str_equal(gnu_get_libc_version(), "2.34"))
		skip();

	const struct run *run = run_victim(
		format_text("verdict/crowd $VICTIMS/verdict/extension.so %d", LIBRARIES), "");

	assert_status(run, 0);
	assert_true(json_array_size(json_at(run->json, "processes.0.coverage")) > LIBRARIES);
	assert_lacks(run->err, "forbids writable code");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(excusing_one_bug_hides_no_other),
		harness_test(an_excused_hot_loop_is_cheap_and_hides_nothing),
		harness_test(a_failed_dlmopen_leaves_nothing_unchecked),
		harness_test(every_library_is_accounted_for),
		harness_test(every_variant_of_an_entry_point_is_one),
	};

	return RUN_TABLE(system_calls, check_system_call) + RUN_TABLE(cases, check_case) +
	       cmocka_run_group_tests(tests, NULL, NULL);
}
