/* stress.c - threads, forks, plugins and exits all at once, and other excesses.
 *
 * usage: stress [ROUNDS]. With a number of rounds, as from `make soak`, every size is the full one.
 */
#include "tests/support/harness.h"

#include <stdlib.h>

static bool soak;
static int rounds = 4;

static const struct stress {
	const char *name, *options;
	long scale, soak_scale;
	bool in_rounds;
	int status;
} stresses[] = {
	{ "crowd", "", 1500, 1500, .in_rounds = true },
	{ "crowd", "--guard=all", 1500, 100000, .status = 0 },
	{ "crowd", "--guard=none", 1500, 300000, .status = 0 },
	{ "crowd", "--profile", 1500, 100000, .status = 0 },
	{ "handlers", "", 200, 200, .in_rounds = true },
	{ "pipes", "", 60, 60, .in_rounds = true },
	{ "brief", "", 400, 10000, .status = 0 },
	{ "list", "", 100000, 10000000, .status = 0 },
	{ "wild", "", 6000, 1000000, .status = STATUS_FINDINGS },
	{ "wild", "--guard=none", 6000, 1000000, .status = STATUS_FINDINGS },
};

static void check_round(const struct stress *row, int seed)
{
	long scale = soak ? row->soak_scale : row->scale;
	const struct run *run = run_victim(
		format_text("hosts/stress %s %d %ld", row->name, seed, scale), row->options);

	assert_status(run, row->status);
	if (!g_str_equal(json_text_at(run->json, "processes.0.leak_scan"), "complete"))
		fail_run(run, "the leak scan was not complete");
	if (row->status) {
		assert_string_equal(run->out, "done\n");
		assert_int_equal(count_findings(run, "leak"), 0);
	} else if (json_at(run->json, "findings.0")) {
		fail_run(run, "expected no finding");
	}
}

static void check_stress(void **state)
{
	const struct stress *row = *state;

	for (int seed = 1; seed <= (row->in_rounds ? rounds : 1); seed++)
		check_round(row, seed);
}

int main(int argc, char **argv)
{
	soak = argc > 1;
	/* Each back end does half of them. */
	if (soak)
		rounds = (int)(strtol(argv[1], NULL, 10) + 1) / 2;
	return RUN_TABLE_ON_BOTH_BACKENDS(stresses, check_stress);
}
