/* match.c - find the first suppression that describes each finding.
 *
 * An entry can match only a stack that has every function it names, so it is filed under the
 * rarest of them, and a finding meets only the entries filed under its own functions.
 */
#include "report/suppress/frame.h"
#include "report/suppress/suppress.h"

#include <string.h>

#define NO_ENTRY G_MAXUINT

struct matcher {
	const struct fp_suppressions *set;
	struct fp_frame_cache *cache;
	GHashTable *filed; /* key of a function, or NULL for none -> ascending entry indexes */
	/* The finding in hand. */
	const struct fp_report_finding *finding;
	const struct fp_report_frame *frames;
	GPtrArray *named; /* struct fp_named_frame, for each of frames */
	GArray *reached;  /* bool, for each of frames and for the end: can the next line start here
			   */
};

const struct fp_report_stack *fp_suppressed_stack(const struct fp_report_finding *finding)
{
	const struct fp_report_stack *error = finding->stacks[FP_ROLE_ERROR];
	const struct fp_report_stack *alloc = finding->stacks[FP_ROLE_ALLOC];
	bool damage = finding->kind == FP_KIND_OVERFLOW || finding->kind == FP_KIND_UNDERFLOW ||
		      finding->kind == FP_KIND_USE_AFTER_FREE;
	bool late = finding->detected == FP_DETECTED_SCAN ||
		    (finding->detected == FP_DETECTED_FREE && damage);

	return !error || (alloc && (late || finding->kind == FP_KIND_LEAK)) ? alloc : error;
}

static const struct fp_entry *entry_at(const struct fp_suppressions *set, guint index)
{
	return &g_array_index(set->entries, struct fp_entry, index);
}

static const struct fp_pattern *pattern_at(const struct fp_suppressions *set, guint index)
{
	return &g_array_index(set->patterns, struct fp_pattern, index);
}

static const char *rarest_key(const struct fp_suppressions *set, const struct fp_entry *entry,
			      GHashTable *counts)
{
	const char *rarest = NULL;
	guint least = G_MAXUINT;

	for (guint i = entry->inner_lines; i < entry->pattern_count; i++) {
		const char *key = pattern_at(set, entry->first_pattern + i)->key;
		guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));

		if (key && count < least) {
			rarest = key;
			least = count;
		}
	}
	return rarest;
}

static GHashTable *file_entries(const struct fp_suppressions *set)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
	GHashTable *filed = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);

	for (guint i = 0; i < set->patterns->len; i++) {
		char *key = (char *)pattern_at(set, i)->key;
		guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));

		g_hash_table_insert(counts, key, GUINT_TO_POINTER(count + 1));
	}
	for (guint i = 0; i < set->entries->len; i++) {
		if (entry_at(set, i)->anywhere)
			continue;

		char *key = (char *)rarest_key(set, entry_at(set, i), counts);

		if (!g_hash_table_contains(filed, key))
			g_hash_table_insert(filed, key, g_array_new(false, false, sizeof(guint)));
		g_array_append_val(g_hash_table_lookup(filed, key), i);
	}
	return filed;
}

/* Moves each reached position past a frame that pattern describes. False if none is left. */
static bool step(const struct matcher *matcher, const struct fp_pattern *pattern)
{
	bool *reached = (bool *)matcher->reached->data;
	guint depth = matcher->named->len;
	/* Stacks may leave out what starts main() or a thread. */
	bool any = reached[depth] && pattern->startup;

	reached[depth] = any;
	for (guint i = depth; i-- > 0;) {
		const struct fp_named_frame *named = matcher->named->pdata[i];
		bool match =
			reached[i] && fp_pattern_matches(pattern, named, matcher->frames[i].line);

		reached[i] = match && named->hides_caller;
		reached[i + 1] |= match;
		any |= match;
	}
	return any;
}

/* Lets reached positions pass over any frame or, if not all, over those that Valgrind may not have
 * seen: our entry point beside the libc function that it wraps, and what this libc has inlined. */
static void skip_frames(const struct matcher *matcher, bool all)
{
	bool *reached = (bool *)matcher->reached->data;

	for (guint i = 0; i < matcher->named->len; i++) {
		const struct fp_named_frame *named = matcher->named->pdata[i];

		if (reached[i] &&
		    (all || named->frame.entry || (named->in_libc && named->frame.inlined)))
			reached[i + 1] = true;
	}
}

/* Whether the lines describe the top of the stack. All ways to match advance together, so this
 * takes at most lines times frames steps. */
static bool lines_match(const struct matcher *matcher, const struct fp_pattern *lines, guint count)
{
	memset(matcher->reached->data, 0, matcher->reached->len * sizeof(bool));
	g_array_index(matcher->reached, bool, 0) = true;
	for (guint i = 0; i < count; i++) {
		bool ellipsis = lines[i].type == FP_PATTERN_ELLIPSIS;

		if (!ellipsis && !step(matcher, &lines[i]))
			return false;
		skip_frames(matcher, ellipsis);
	}
	return true;
}

static bool kind_matches(const struct matcher *matcher, const struct fp_entry *entry)
{
	const struct fp_report_finding *finding = matcher->finding;
	const struct fp_named_frame *top = matcher->named->pdata[0];
	const char *call = top->spellings[0].key;

	if (!(entry->kinds & 1U << finding->kind))
		return false;
	if (finding->kind == FP_KIND_LEAK)
		return entry->leak_classes & 1U << finding->leak.leak_class;
	/* send() makes "socketcall.sendto", and fwrite() makes "write". */
	return !entry->system_call || (top->frame.entry && (strstr(entry->system_call, call) ||
							    strstr(call, entry->system_call)));
}

static bool entry_matches(const struct matcher *matcher, const struct fp_entry *entry)
{
	const struct fp_pattern *lines = pattern_at(matcher->set, entry->first_pattern);
	const struct fp_named_frame *top = matcher->named->pdata[0];

	if (!kind_matches(matcher, entry))
		return false;
	if (lines_match(matcher, lines, entry->pattern_count))
		return true;
	/* Valgrind sees into the entry point: memalign above posix_memalign, vfprintf above printf.
	 */
	for (guint i = 1; top->frame.entry && i <= entry->inner_lines; i++) {
		if (lines[i].key == top->spellings[0].key)
			return lines_match(matcher, lines + i, entry->pattern_count - i);
	}
	return false;
}

/* The first entry filed under key that matches, if it comes before best; else best. */
static guint search(const struct matcher *matcher, const char *key, guint best)
{
	const GArray *indexes = g_hash_table_lookup(matcher->filed, key);

	for (guint i = 0; indexes && i < indexes->len; i++) {
		guint index = g_array_index(indexes, guint, i);

		if (index >= best || entry_matches(matcher, entry_at(matcher->set, index)))
			return MIN(index, best);
	}
	return best;
}

static guint first_match(struct matcher *matcher, const struct fp_report_finding *finding)
{
	static const struct fp_report_frame unknown;
	const struct fp_report_stack *stack = fp_suppressed_stack(finding);
	size_t depth = stack ? stack->depth : 1;

	matcher->finding = finding;
	matcher->frames = stack ? stack->frames : &unknown;
	g_array_set_size(matcher->reached, (guint)depth + 1);
	g_ptr_array_set_size(matcher->named, 0);
	for (size_t i = 0; i < depth; i++)
		g_ptr_array_add(matcher->named,
				(void *)fp_frame_cache_get(matcher->cache, &matcher->frames[i]));

	guint best = search(matcher, NULL, NO_ENTRY);

	for (size_t i = 0; i < depth; i++) {
		const struct fp_named_frame *named = matcher->named->pdata[i];

		if (finding->kind == FP_KIND_LEAK)
			best = MIN(best, named->first_anywhere);
		for (size_t j = 0; j < named->spelling_count; j++)
			best = search(matcher, named->spellings[j].key, best);
	}
	return best;
}

void fp_suppressions_apply(const struct fp_suppressions *set, struct fp_report *report)
{
	if (set->entries->len == 0)
		return;

	g_autoptr(GHashTable) filed = file_entries(set);
	g_autoptr(GPtrArray) named = g_ptr_array_new();
	g_autoptr(GArray) reached = g_array_new(false, false, sizeof(bool));
	struct matcher matcher = { .set = set,
				   .cache = fp_frame_cache_new(set),
				   .filed = filed,
				   .named = named,
				   .reached = reached };
	guint first = report->suppressions->len;

	for (guint i = 0; i < set->entries->len; i++) {
		const struct fp_entry *entry = entry_at(set, i);
		struct fp_report_suppression row = { .name = fp_report_string(report, entry->name),
						     .file = fp_report_string(report, entry->file),
						     .line = entry->line };

		g_array_append_val(report->suppressions, row);
	}
	for (guint i = 0; i < report->findings->len; i++) {
		struct fp_report_finding *finding = report->findings->pdata[i];
		guint index = first_match(&matcher, finding);

		if (index == NO_ENTRY)
			continue;

		struct fp_report_suppression *row = &g_array_index(
			report->suppressions, struct fp_report_suppression, first + index);

		row->uses += finding->count;
		finding->suppression = row->name;
	}
	fp_frame_cache_free(matcher.cache);
}
