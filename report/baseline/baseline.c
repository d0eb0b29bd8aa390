#include "report/baseline/baseline.h"

#include "report/baseline/file.h"
#include "report/baseline/index.h"
#include "report/json/read.h"
#include "report/model/fold.h"
#include "report/text/words.h"

/* A known leak gates again once it has both this many times the blocks, and this many more. */
#define GROWTH_FACTOR 10
#define GROWTH_BLOCKS 100

struct fp_baseline {
	struct fp_report *report; /* holds the findings, until the run's report takes it */
	GPtrArray *known;	  /* struct fp_known */
	GHashTable *by_fingerprint;
	struct fp_known_index *index; /* made on first use: most runs match by fingerprint alone */
};

/* A finding of the run, while it is being matched. */
struct candidate {
	struct fp_report_finding *finding;
	struct fp_signature *signature; /* unless its fingerprint is known */
	uint64_t known_blocks;		/* of the leaks that it matched */
	bool was_guard_hit;		/* it matched what a guard page had found */
};

static bool load_file(struct fp_report *report, GHashTable *stored, const char *path,
		      GError **error)
{
	g_autoptr(GString) text = fp_json_load(path, error);

	if (!text)
		return false;
	return fp_is_baseline_file(text) ? fp_baseline_file_parse(report, stored, path, text, error)
					 : fp_json_parse(report, path, text, error);
}

/* stored has the signatures that baseline files gave, by fingerprint. */
static void add_known(struct fp_baseline *baseline, struct fp_report_finding *finding,
		      GHashTable *stored)
{
	struct fp_known *known = g_new0(struct fp_known, 1);
	gpointer signature;

	if (g_hash_table_steal_extended(stored, finding->fingerprint, NULL, &signature)) {
		known->signature = signature;
		known->signature->finding = finding;
		fp_baseline_file_describe(baseline->report, finding);
	} else {
		known->signature = fp_signature_new(finding);
	}
	g_ptr_array_add(baseline->known, known);
	g_hash_table_insert(baseline->by_fingerprint, (gpointer)finding->fingerprint, known);
}

static void free_known(gpointer known)
{
	fp_signature_free(((struct fp_known *)known)->signature);
	g_free(known);
}

struct fp_baseline *fp_baseline_load(const struct fp_list *paths, GError **error)
{
	struct fp_baseline *baseline = g_new(struct fp_baseline, 1);
	g_autoptr(GHashTable) stored =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)fp_signature_free);

	*baseline =
		(struct fp_baseline){ fp_report_new(), g_ptr_array_new_with_free_func(free_known),
				      g_hash_table_new(g_str_hash, g_str_equal), NULL };
	for (size_t i = 0; i < paths->count; i++) {
		if (!load_file(baseline->report, stored, paths->items[i], error)) {
			fp_baseline_free(baseline);
			return NULL;
		}
	}
	fp_fold_by_fingerprint(baseline->report);
	for (guint i = 0; i < baseline->report->findings->len; i++) {
		struct fp_report_finding *finding = baseline->report->findings->pdata[i];

		/* One that a report hides was suppressed or not asked for, and must gate once that
		 * suppression or option is gone. */
		if (finding->judged)
			add_known(baseline, finding, stored);
	}
	return baseline;
}

void fp_baseline_free(struct fp_baseline *baseline)
{
	if (!baseline)
		return;
	g_clear_pointer(&baseline->index, fp_known_index_free);
	g_hash_table_unref(baseline->by_fingerprint);
	g_ptr_array_unref(baseline->known);
	fp_report_free(baseline->report);
	g_free(baseline);
}

static void pair(struct candidate *candidate, struct fp_known *known)
{
	const struct fp_report_finding *old = known->signature->finding;

	known->seen = true;
	candidate->finding->baselined = true;
	candidate->known_blocks += old->leak.blocks;
	candidate->was_guard_hit |=
		old->detected == FP_DETECTED_ACCESS && old->access && !old->access_size;
}

/* Pairs each open candidate with a known finding that has exactly this likeness to it. Where lost
 * frames are all that differs, several paths may have become one, or one several. */
static void match_alike(struct fp_baseline *baseline, GArray *candidates, unsigned likeness)
{
	bool one_for_one = likeness != FP_LIKE_SHORTENED;

	for (guint i = 0; i < candidates->len; i++) {
		struct candidate *candidate = &g_array_index(candidates, struct candidate, i);

		if (candidate->finding->baselined)
			continue;

		g_autoptr(GPtrArray) near =
			fp_known_index_near(baseline->index, candidate->signature);

		for (guint j = 0; j < near->len; j++) {
			struct fp_known *known = near->pdata[j];

			if (fp_signatures_compare(known->signature, candidate->signature) !=
			    likeness)
				continue;
			pair(candidate, known);
			known->taken = one_for_one;
			if (one_for_one)
				break;
		}
	}
	for (guint i = 0; i < baseline->known->len; i++) {
		struct fp_known *known = baseline->known->pdata[i];

		known->taken = known->seen;
	}
}

/* All writes to one block leave one trace, so a known finding may stand for any number. */
static void match_traces(struct fp_baseline *baseline, struct candidate *candidate)
{
	g_autoptr(GPtrArray) near = fp_known_index_near(baseline->index, candidate->signature);

	for (guint i = 0; i < near->len; i++) {
		struct fp_known *known = near->pdata[i];

		if (fp_signature_is_trace(known->signature, candidate->signature))
			pair(candidate, known);
	}
}

/* An earlier run may have seen only one of the accesses that are now reported apart. */
static void match_companions(GArray *candidates)
{
	g_autoptr(GHashTable) statements = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < candidates->len; i++) {
		const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);

		if (candidate->finding->baselined)
			g_hash_table_add(statements,
					 GSIZE_TO_POINTER(fp_statement_key(candidate->finding)));
	}
	for (guint i = 0; i < candidates->len; i++) {
		const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
		gpointer statement = GSIZE_TO_POINTER(fp_statement_key(candidate->finding));
		gpointer block = GSIZE_TO_POINTER(fp_block_key(candidate->finding));

		candidate->finding->baselined |=
			(statement && g_hash_table_contains(statements, statement)) ||
			(block && g_hash_table_contains(blocks, block));
		if (candidate->was_guard_hit)
			g_hash_table_add(blocks, block);
	}
}

static guint count_shared_steps(const GArray *a, const GArray *b)
{
	guint count = 0;

	while (a && b && count < MIN(a->len, b->len) &&
	       fp_steps_agree(&g_array_index(a, struct fp_step, count),
			      &g_array_index(b, struct fp_step, count)))
		count++;
	return count;
}

/* How many steps lead up to the line that allocates; the others are in wrappers. */
static guint count_origin_steps(const struct fp_report_stack *stack)
{
	const struct fp_report_frame *origin = fp_stack_user_frame(stack);
	guint count = 1;

	for (size_t i = 0; origin && stack->frames + i < origin; i++)
		count += stack->frames[i].user;
	return count;
}

/* The known leak from the same line that shares most of the candidate's path, in words; or NULL. */
static const char *find_resemblance(struct fp_baseline *baseline, struct fp_report *report,
				    const struct candidate *candidate)
{
	g_autoptr(GPtrArray) near = fp_known_index_near(baseline->index, candidate->signature);
	guint most = count_origin_steps(candidate->finding->stacks[FP_ROLE_ALLOC]) - 1;
	const struct fp_signature *best = NULL;

	for (guint i = 0; i < near->len; i++) {
		const struct fp_signature *known = ((struct fp_known *)near->pdata[i])->signature;
		guint shared = count_shared_steps(known->paths[FP_ROLE_ALLOC],
						  candidate->signature->paths[FP_ROLE_ALLOC]);

		if (known->finding->kind == FP_KIND_LEAK && shared > most) {
			best = known;
			most = shared;
		}
	}
	if (!best)
		return NULL;

	const GArray *path = best->paths[FP_ROLE_ALLOC];
	g_autoptr(GString) words = g_string_new("of ");

	fp_append_count(words, best->finding->leak.blocks, "block");
	return fp_report_printf(report, "%s through %s (fingerprint %s)", words->str,
				g_array_index(path, struct fp_step, MIN(most, path->len - 1)).name,
				best->finding->fingerprint);
}

static void match_by_signature(struct fp_baseline *baseline, struct fp_report *report,
			       GArray *candidates)
{
	baseline->index = fp_known_index_new(baseline->known);
	for (unsigned likeness = 0; likeness < FP_UNLIKE; likeness++)
		match_alike(baseline, candidates, likeness);

	/* What follows may use a known finding again. */
	for (guint i = 0; i < baseline->known->len; i++)
		((struct fp_known *)baseline->known->pdata[i])->taken = false;
	fp_known_index_free(baseline->index);
	baseline->index = fp_known_index_new(baseline->known);
	for (guint i = 0; i < candidates->len; i++) {
		struct candidate *candidate = &g_array_index(candidates, struct candidate, i);

		if (candidate->finding->baselined)
			continue;
		if (candidate->finding->kind == FP_KIND_LEAK)
			candidate->finding->resembles =
				find_resemblance(baseline, report, candidate);
		else
			match_traces(baseline, candidate);
	}
	match_companions(candidates);
}

static void check_growth(const struct candidate *candidate)
{
	struct fp_report_finding *finding = candidate->finding;
	uint64_t known = candidate->known_blocks;

	if (known && finding->leak.blocks / GROWTH_FACTOR >= known &&
	    finding->leak.blocks - known >= GROWTH_BLOCKS) {
		finding->baselined = false;
		finding->known_blocks = known;
	}
}

GPtrArray *fp_baseline_compare(struct fp_baseline *baseline, struct fp_report *report)
{
	g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(struct candidate));
	GPtrArray *missing = g_ptr_array_new();
	bool all_known = true;

	for (guint i = 0; i < report->findings->len; i++) {
		struct candidate candidate = { .finding = report->findings->pdata[i] };
		struct fp_report_finding *finding = candidate.finding;
		struct fp_known *known =
			g_hash_table_lookup(baseline->by_fingerprint, finding->fingerprint);

		finding->baselined = false;
		finding->known_blocks = 0;
		finding->resembles = NULL;
		if (known) {
			pair(&candidate, known);
			known->taken = true;
		} else {
			candidate.signature = fp_signature_new(finding);
			all_known = false;
		}
		g_array_append_val(candidates, candidate);
	}
	if (!all_known)
		match_by_signature(baseline, report, candidates);
	for (guint i = 0; i < candidates->len; i++) {
		check_growth(&g_array_index(candidates, struct candidate, i));
		fp_signature_free(g_array_index(candidates, struct candidate, i).signature);
	}
	for (guint i = 0; i < baseline->known->len; i++) {
		const struct fp_known *known = baseline->known->pdata[i];

		if (!known->seen)
			g_ptr_array_add(missing, known->signature->finding);
	}
	report->baseline = g_steal_pointer(&baseline->report);
	return missing;
}
