/* fills.c - find the uninitialised bytes on which the outcome of a run depends.
 *
 * Each search gives the other fill to a growing prefix (of the stacks in order of hash, of one
 * stack's blocks, of their bytes) and bisects for the point at which the outcome changes. That also
 * works where it takes two blocks to change it.
 */
#include "report/rerun/checks.h"
#include "report/rerun/evidence.h"
#include "report/text/progress.h"

/* Output that varies by chance passes as steady once in 4 to the power of the rounds. */
enum { FIRST_ROUNDS = 2, LAST_ROUNDS = 4, MOST_FINDINGS = 8 };

/* In the top byte of a float or double, this bit makes it large. */
enum { LARGE_EXPONENT = 0x40 };

struct search {
	struct fp_series *series;
	struct fp_options options;
	GArray *stacks;		 /* struct fp_rerun_stack, by hash */
	unsigned channels;	 /* those that are the same in every run with one fill */
	struct fp_outcome usual; /* with the user's fill */
	size_t runs;
	bool stopped; /* no more runs can be had */
};

uint8_t fp_other_fill(const struct fp_series *series, unsigned index)
{
	uint8_t usual = (uint8_t)series->given->fill;

	if (index == 0)
		return usual ? 0 : (uint8_t)fp_option_defaults.fill;
	return (uint8_t)(~usual | LARGE_EXPONENT);
}

struct fp_rerun_config fp_config_to_fill(uint8_t fill)
{
	return (struct fp_rerun_config){ .other_fill = fill, .subject = UINT64_MAX };
}

struct fp_options fp_options_to_fill(const struct fp_series *series)
{
	struct fp_options options = fp_series_options(series);

	options.guard = FP_GUARD_NONE;
	options.access = FP_CHECK_NONE;
	return options;
}

static struct fp_outcome outcome_of(struct search *search, const struct fp_rerun_config *config)
{
	search->runs++;
	fp_progress_show("--thorough: rerun", search->runs, 0);

	g_autoptr(FpRerun) rerun = fp_rerun(search->series, &search->options, config);
	search->stopped |= !rerun;
	return rerun ? fp_rerun_outcome(rerun) : search->usual;
}

static bool gives(struct search *search, const struct fp_rerun_config *config,
		  const struct fp_outcome *wanted)
{
	struct fp_outcome outcome = outcome_of(search, config);

	return !(fp_outcomes_differ(&outcome, wanted) & search->channels);
}

/* Runs the two in turn, and stops trusting each channel that either fails to repeat. Says whether
 * they still differ. */
static bool differ_steadily(struct search *search, const struct fp_rerun_config config[2],
			    unsigned rounds)
{
	struct fp_outcome first[] = { outcome_of(search, &config[0]),
				      outcome_of(search, &config[1]) };
	unsigned differing = fp_outcomes_differ(&first[0], &first[1]);

	for (unsigned run = 0; run < 2 * rounds && differing & search->channels; run++) {
		struct fp_outcome again = outcome_of(search, &config[run % 2]);

		/* What uninitialised bytes do to a run may well vary, a crash's address for one. */
		if (run % 2 == 0)
			search->channels &= ~fp_outcomes_differ(&first[0], &again);
		else
			differing &= fp_outcomes_differ(&first[0], &again);
	}
	return differing & search->channels && !search->stopped;
}

typedef void apply_value(const struct search *search, struct fp_rerun_config *config,
			 uint64_t value);

/* Applies to config the least value up to high with which a run gives wanted, or if same is false,
 * something else; high is known to. Returns that value. */
static uint64_t bisect(struct search *search, struct fp_rerun_config *config, apply_value *apply,
		       uint64_t low, uint64_t high, const struct fp_outcome *wanted, bool same)
{
	while (low < high && !search->stopped) {
		uint64_t middle = low + (high - low) / 2;

		apply(search, config, middle);
		if (gives(search, config, wanted) == same)
			high = middle;
		else
			low = middle + 1;
	}
	apply(search, config, high);
	return high;
}

static void apply_stack(const struct search *search, struct fp_rerun_config *config, uint64_t index)
{
	const struct fp_rerun_stack *stack =
		&g_array_index(search->stacks, struct fp_rerun_stack, index);

	config->subject = stack->hash;
	config->blocks = stack->blocks;
	config->from = 0;
	config->to = stack->largest;
}

static void apply_blocks(const struct search *search, struct fp_rerun_config *config,
			 uint64_t count)
{
	(void)search;
	config->blocks = count;
}

static void apply_end(const struct search *search, struct fp_rerun_config *config, uint64_t end)
{
	(void)search;
	config->to = end;
}

static void apply_length(const struct search *search, struct fp_rerun_config *config,
			 uint64_t length)
{
	(void)search;
	config->from = config->to - length;
}

/* Narrows config, which singles out a stack, to the block and the bytes that matter. */
static void narrow(struct search *search, struct fp_rerun_config *config)
{
	bisect(search, config, apply_blocks, 1, config->blocks, &search->usual, false);

	struct fp_outcome changed = outcome_of(search, config);
	bisect(search, config, apply_end, 1, config->to, &changed, true);
	bisect(search, config, apply_length, 1, config->to, &changed, true);
}

static void accuse(struct search *search, struct fp_rerun_config config)
{
	struct fp_rerun_config pair[] = { config, config };

	pair[0].blocks--;
	if (!differ_steadily(search, pair, LAST_ROUNDS))
		return;

	config.accuse = true;
	g_autoptr(FpRerun) rerun = fp_rerun(search->series, &search->options, &config);
	if (!rerun)
		return;

	g_autoptr(FpEvidence) evidence = fp_evidence_new(search->series, rerun);
	const GPtrArray *findings = evidence->report->findings;
	for (guint i = 0; i < findings->len; i++) {
		const struct fp_report_finding *finding = findings->pdata[i];

		if (finding->kind == FP_KIND_UNINITIALIZED &&
		    finding->detected == FP_DETECTED_SCAN &&
		    !fp_series_knows_decision(search->series, finding))
			fp_series_adopt(search->series, finding, NULL);
	}
}

static void search_fill(struct search *search, uint8_t fill)
{
	uint64_t last = search->stacks->len - 1;
	uint64_t first = 0;

	for (unsigned found = 0; found < MOST_FINDINGS && first <= last; found++) {
		struct fp_rerun_config pair[2] = { [1] = { .other_fill = fill } };
		struct fp_rerun_config *config = &pair[1];

		config->lowest = g_array_index(search->stacks, struct fp_rerun_stack, first).hash;
		apply_stack(search, config, last);
		if (gives(search, config, &search->usual) ||
		    !differ_steadily(search, pair, FIRST_ROUNDS))
			return;
		first = bisect(search, config, apply_stack, first, last, &search->usual, false) + 1;
		narrow(search, config);
		accuse(search, *config);
	}
}

static int by_hash(gconstpointer left, gconstpointer right)
{
	const struct fp_rerun_stack *a = left, *b = right;

	return (a->hash > b->hash) - (a->hash < b->hash);
}

bool fp_fills_need_no_search(const struct fp_series *series)
{
	const GPtrArray *findings = series->report->findings;

	/* Suppressions and baselines apply after the reruns, and may yet excuse such a finding. */
	if (series->given->suppressions.count || series->given->baseline.count)
		return false;
	for (guint i = 0; i < findings->len; i++) {
		if (fp_is_unset_decision(findings->pdata[i]))
			return true;
	}
	return false;
}

static void note_left_out(struct fp_report *report, enum fp_channel channel)
{
	static const char *const names[FP_CHANNELS] = {
		[FP_CHANNEL_STATUS] = "the exit status",
		[FP_CHANNEL_OUT] = "standard output",
		[FP_CHANNEL_ERR] = "standard error",
		[FP_CHANNEL_WRITTEN] = "output to files and sockets",
	};

	fp_report_note(report, fp_report_printf(report,
						"--thorough did not compare %s, which differs from "
						"run to run",
						names[channel]));
}

void fp_check_fills(struct fp_series *series)
{
	static const struct fp_rerun_config nothing;
	struct search search = { .series = series, .options = fp_options_to_fill(series) };
	g_autoptr(FpRerun) rerun = fp_rerun(series, &search.options, &nothing);
	if (!rerun || !fp_rerun_ended_in_time(series, rerun))
		return;

	g_autoptr(GArray) stacks = search.stacks = fp_rerun_stacks(rerun);
	search.usual = fp_rerun_outcome(rerun);
	struct fp_outcome again = outcome_of(&search, &nothing);
	search.channels = FP_ALL_CHANNELS & ~fp_outcomes_differ(&search.usual, &again);
	g_array_sort(stacks, by_hash);
	for (unsigned i = 0; i < FP_OTHER_FILLS && stacks->len && search.channels; i++)
		search_fill(&search, fp_other_fill(series, i));

	for (unsigned channel = 0; channel < FP_CHANNELS; channel++)
		if (!(search.channels >> channel & 1))
			note_left_out(series->report, channel);
}
