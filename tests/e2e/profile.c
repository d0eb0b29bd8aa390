/* --profile and --massif, on heaps whose peaks are known, and beside Massif itself. */
#include "tests/support/harness.h"

#include <string.h>

#define PHASES "\"$VICTIMS/profile/phases\""
#define SOURCE "tests/victims/profile/phases.c"

static const json_t *profile_of(const struct run *run, int process)
{
	return json_at(run->json, format_text("processes.%d.profile", process));
}

static void assert_top(const json_t *profile, const char *ranking, const char *marker)
{
	assert_int_equal(json_int_at(profile, format_text("%s.stacks.0.alloc.1.line", ranking)),
			 marker_line(SOURCE, marker));
}

static const struct way {
	const char *name, *victim, *options;
	enum run_mode mode;
} ways[] = {
	{ "by default", "profile/phases", "--profile", RUN_CLI },
	{ "all guarded", "profile/phases", "--profile --guard=all", RUN_CLI },
	{ "none guarded", "profile/phases", "--profile --guard=none", RUN_CLI },
	{ "by preload", "profile/phases", "--profile", RUN_PRELOAD },
	{ "ending in a crash", "profile/phases abort", "--profile", RUN_CLI },
};

static void the_peak_is_exact(void **state)
{
	const struct way *way = *state;
	const struct run *run =
		RUN(.victim = way->victim, .options = way->options, .mode = way->mode);
	const json_t *profile = profile_of(run, 0);

	assert_int_equal(json_int_at(profile, "peak.bytes"), 4000000);
	assert_int_equal(json_array_size(json_at(profile, "peak.stacks")), 2);
	assert_int_equal(json_int_at(profile, "peak.stacks.1.blocks"), 1000);
	assert_top(profile, "peak", "spike");
	assert_int_equal(json_int_at(profile, "allocations.blocks"), 6003);
	assert_top(profile, "allocations", "churn");
	assert_contains(run->err, "peak: 4000000 bytes in 1001 blocks", "█", "75.0%", "> in plain",
			"25.0%", "> in fill_cache", "malloc(1000)", "allocated in all",
			"> in churn");
}

static void the_timeline_has_the_peak_at_its_time(G_GNUC_UNUSED void **state)
{
	const json_t *timeline =
		json_at(profile_of(run_victim("profile/phases", "--profile"), 0), "timeline");
	const json_t *point;
	double before = 0, peak_time = 0;
	size_t i;

	json_array_foreach(timeline, i, point)
	{
		double seconds = json_number_value(json_at(point, "seconds"));

		assert_true(seconds >= before);
		before = seconds;
		assert_true(json_int_at(point, "bytes") <= 4000000);
		if (json_int_at(point, "bytes") == 4000000)
			peak_time = seconds;
	}
	/* The victim sleeps for 10 ms first, and an interval is a small part of the run. */
	assert_true(peak_time > 0 && peak_time > 0.010 - before / 100);
	assert_int_equal(json_int_at(json_array_get(timeline, i - 1), "bytes"), 3999999);
}

static void without_the_option_there_is_none(G_GNUC_UNUSED void **state)
{
	const struct run *run = run_victim("profile/phases", "");

	assert_clean(run);
	assert_null(profile_of(run, 0));
	assert_lacks(run->err, "peak");
}

static void realloc_holds_one_block(G_GNUC_UNUSED void **state)
{
	const json_t *profile = profile_of(run_victim("profile/phases resize", "--profile"), 0);

	assert_int_equal(json_int_at(profile, "peak.bytes"), 49995);
	assert_int_equal(json_int_at(profile, "peak.blocks"), 1);
	assert_top(profile, "peak", "resize");
}

static void light_stacks_count_for_their_site(G_GNUC_UNUSED void **state)
{
	const struct run *run =
		run_victim("profile/phases many", "--profile --leaks=none --show-leaks=none");

	assert_int_equal(json_array_size(json_at(profile_of(run, 0), "peak.stacks")), 1000 + 1);
	assert_contains(run->err, "peak: ", "100.0%, 40960 bytes in 4096 blocks",
			"allocated in all: ", "100.0%, 40960 bytes in 4096 blocks");
}

static void threads_add_up(G_GNUC_UNUSED void **state)
{
	const json_t *profile = profile_of(run_victim("profile/phases threads", "--profile"), 0);

	assert_in_range(json_int_at(profile, "peak.bytes"), 4000000 - 4000000 / 50,
			4000000 + 4000000 / 50);
	assert_top(profile, "peak", "cache");
	assert_int_equal(json_int_at(profile, "allocations.stacks.0.blocks"), 3 * 4 * 5000);
}

static void a_child_starts_from_what_it_inherits(G_GNUC_UNUSED void **state)
{
	const struct run *run = run_victim("profile/phases fork", "--profile");

	assert_int_equal(json_int_at(profile_of(run, 0), "peak.bytes"), 500);
	assert_int_equal(json_int_at(profile_of(run, 1), "peak.bytes"), 7500);
	assert_int_equal(json_int_at(profile_of(run, 1), "allocations.blocks"), 1);
	assert_contains(run->err, "peak: 7500 bytes", "> in in_child", "another peak: 500 bytes");
}

static void a_process_that_outlives_the_run_has_one(G_GNUC_UNUSED void **state)
{
	const struct run *run = run_victim("profile/phases linger", "--profile --wait=1");

	assert_int_equal(json_int_at(profile_of(run, 1), "peak.bytes"), 3999999 + 2);
}

static void the_users_program_comes_before_the_shell(G_GNUC_UNUSED void **state)
{
	assert_status(run_shell("fencepost --massif=massif sh -c '" PHASES " fork; /bin/ls'"), 0);
	assert_contains(read_scratch("massif"), "phases fork\n", "mem_heap_B=7500\n");
}

static void stored_reports_keep_it(G_GNUC_UNUSED void **state)
{
	assert_status(run_shell("fencepost --massif=1 --json=r.json --records=kept " PHASES " &&\n"
				"fencepost report --massif=2 r.json && fencepost report --massif=3 "
				"kept &&\n"
				"cmp 1 3 && grep -v ^time= 1 >a && grep -v ^time= 2 | cmp - a"),
		      0);
	assert_contains(read_scratch("2"), "heap_tree=peak\nn2: 4000000 ");
}

/* The peak's tree as ms_print shows it, without addresses. */
#define PRINT_PEAK "ms_print %s | sed -n 's/^->.*%% (\\(.*\\)B) 0x[0-9A-F]*:/\\1/p'"

static void ms_print_shows_what_it_shows_for_massif(G_GNUC_UNUSED void **state)
{
	require_program("ms_print");
	assert_status(
		run_shell("fencepost --massif=ours " PHASES " &&\n"
			  "valgrind -q --tool=massif --peak-inaccuracy=0 --heap-admin=0 "
			  "--massif-out-file=all " PHASES " &&\n"
			  "{ head -3 all; awk -v RS='#-----------\\nsnapshot=' '/heap_tree=peak/ "
			  "{ printf \"snapshot=%%s\", $0 }' all; } >theirs"),
		0);

	const char *ours = run_shell(PRINT_PEAK, "ours")->out;

	assert_contains(ours, "3,000,000 plain (phases.c:", "1,000,000 fill_cache (phases.c:");
	assert_string_equal(ours, run_shell(PRINT_PEAK, "theirs")->out);
}

static void a_missing_profile_is_said(G_GNUC_UNUSED void **state)
{
	require_program("ms_print");

	const struct run *run =
		run_shell("fencepost --massif=massif sh -c 'kill -9 $$'; ms_print massif");

	assert_status(run, 0);
	assert_contains(run->err, "no profile was recorded");
	assert_contains(run->out, "recorded no profile");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(the_timeline_has_the_peak_at_its_time),
		harness_test(without_the_option_there_is_none),
		harness_test(realloc_holds_one_block),
		harness_test(light_stacks_count_for_their_site),
		harness_test(threads_add_up),
		harness_test(a_child_starts_from_what_it_inherits),
		harness_test(a_process_that_outlives_the_run_has_one),
		harness_test(the_users_program_comes_before_the_shell),
		harness_test(stored_reports_keep_it),
		harness_test(ms_print_shows_what_it_shows_for_massif),
		harness_test(a_missing_profile_is_said),
	};

	return RUN_TABLE(ways, the_peak_is_exact) + cmocka_run_group_tests(tests, NULL, NULL);
}
