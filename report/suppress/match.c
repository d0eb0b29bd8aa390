/* match.c - find the first suppression that describes each finding.
 *
 * A finding walks the trie of entries with the set of positions in its stack at which the next line
 * may start. All ways to match advance together, so no node is visited twice, and a node is found
 * by the names of the frames, so the number of entries hardly matters.
 */
#include "report/suppress/frame.h"
#include "report/suppress/suppress.h"
#include "report/suppress/trie.h"

#include <string.h>

#define NO_ENTRY G_MAXUINT

struct matcher {
	const struct fp_suppressions *set;
	struct fp_frame_cache *cache;
	struct fp_trie trie;
	/* The finding in hand. */
	const struct fp_report_finding *finding;
	bool by_block; /* frames are those of its allocation, though it has an access to blame */
	const struct fp_report_frame *frames;
	GPtrArray *named; /* struct fp_named_frame, for each of frames */
	guint visit;	  /* its number, stored in the nodes that it has met */
	guint best;	  /* the first entry that is known to match it */
};

const struct fp_report_stack *fp_suppressed_stack(const struct fp_report_finding *finding)
{
	const struct fp_report_stack *error = finding->stacks[FP_ROLE_ERROR];
	const struct fp_report_stack *alloc = finding->stacks[FP_ROLE_ALLOC];
	bool late = fp_finding_is_late(finding);

	return !error || (alloc && (late || finding->kind == FP_KIND_LEAK)) ? alloc : error;
}

static const struct fp_entry *entry_at(const struct fp_suppressions *set, guint index)
{
	return &g_array_index(set->entries, struct fp_entry, index);
}

/* The keys of the entry points at the top of the findings' stacks. */
static GHashTable *entry_points(const struct matcher *matcher, const GPtrArray *findings)
{
	GHashTable *keys = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < findings->len; i++) {
		const struct fp_report_stack *stack = fp_suppressed_stack(findings->pdata[i]);

		if (stack && stack->frames[0].entry)
			g_hash_table_add(keys,
					 (char *)fp_frame_cache_get(matcher->cache, stack->frames)
						 ->spellings[0]
						 .key);
	}
	return keys;
}

static void build_trie(struct matcher *matcher, const GPtrArray *findings)
{
	g_autoptr(GHashTable) keys = entry_points(matcher, findings);

	for (guint index = 0; index < matcher->set->entries->len; index++) {
		const struct fp_entry *entry = entry_at(matcher->set, index);

		if (entry->anywhere)
			continue;

		const struct fp_pattern *lines = &g_array_index(
			matcher->set->patterns, struct fp_pattern, entry->first_pattern);

		fp_trie_add(&matcher->trie, lines, entry->pattern_count, index);
		/* Valgrind sees into the entry point: memalign above posix_memalign, vfprintf above
		 * printf. So an entry also counts from the line that names it. */
		for (guint i = 1; i <= entry->inner_lines; i++) {
			if (g_hash_table_contains(keys, lines[i].key))
				fp_trie_add(&matcher->trie, lines + i, entry->pattern_count - i,
					    index);
		}
	}
}

static bool kind_matches(const struct matcher *matcher, const struct fp_entry *entry)
{
	const struct fp_report_finding *finding = matcher->finding;
	const struct fp_named_frame *top = matcher->named->pdata[0];
	const char *call = top->spellings[0].key;
	/* Release 0.1.0 took a fault far from any block for a use after free. */
	bool guessed = entry->covers_block && entry->kinds == 1U << FP_KIND_USE_AFTER_FREE &&
		       fp_finding_is_far(finding);

	if (!(entry->kinds & 1U << finding->kind || guessed) ||
	    (matcher->by_block && !entry->names_block))
		return false;
	if (finding->kind == FP_KIND_LEAK)
		return entry->leak_classes & 1U << finding->leak.leak_class;
	/* send() makes "socketcall.sendto", and fwrite() makes "write". */
	return !entry->system_call || (top->frame.entry && (strstr(entry->system_call, call) ||
							    strstr(call, entry->system_call)));
}

/* Sets in after, which starts clear, the positions that line leads to from those in before; both
 * have one for each frame and one for the end. False if there is none. */
static bool advance(const struct matcher *matcher, const struct fp_pattern *line,
		    const bool *before, bool *after)
{
	guint depth = matcher->named->len;
	bool ellipsis = line->type == FP_PATTERN_ELLIPSIS;
	bool any = false;

	for (guint i = 0; i < depth; i++) {
		const struct fp_named_frame *named = matcher->named->pdata[i];
		bool match = before[i] && fp_pattern_matches(line, named, matcher->frames[i].line);
		/* Valgrind may not have seen our entry point, or what this libc has inlined. */
		bool optional = named->frame.entry || (named->in_libc && named->frame.inlined);

		after[i] |= match && (ellipsis || named->hides_caller);
		after[i + 1] = match || (after[i] && (ellipsis || optional));
		any |= match;
	}
	/* Stacks leave out what starts main() or a thread. */
	after[depth] |= before[depth] && (ellipsis || line->startup);
	return any || after[depth];
}

static void consider(struct matcher *matcher, const GSList *entries)
{
	for (; entries; entries = entries->next) {
		guint index = GPOINTER_TO_UINT(entries->data);

		if (index < matcher->best && kind_matches(matcher, entry_at(matcher->set, index)))
			matcher->best = index;
	}
}

static void visit(struct matcher *matcher, struct fp_trie_node *node, const bool *before);

static void visit_children(struct matcher *matcher, const struct fp_trie_node *node,
			   const bool *reached)
{
	for (const GSList *child = node->keyless; child; child = child->next)
		visit(matcher, child->data, reached);
	for (guint i = 0; i < matcher->named->len; i++) {
		const struct fp_named_frame *named = matcher->named->pdata[i];

		for (size_t j = 0; reached[i] && j < named->spelling_count; j++) {
			struct fp_trie_node *child =
				fp_trie_find(&matcher->trie, node, named->spellings[j].key);

			for (; child; child = child->same_label)
				visit(matcher, child, reached);
		}
	}
}

static void visit(struct matcher *matcher, struct fp_trie_node *node, const bool *before)
{
	if (node->visit == matcher->visit)
		return;
	node->visit = matcher->visit;

	bool *after = g_new0(bool, matcher->named->len + 1);

	if (advance(matcher, node->pattern, before, after)) {
		consider(matcher, node->entries);
		visit_children(matcher, node, after);
	}
	g_free(after);
}

static guint first_match(struct matcher *matcher, const struct fp_report_finding *finding,
			 const struct fp_report_stack *stack)
{
	static const struct fp_report_frame unknown;
	size_t depth = stack ? stack->depth : 1;
	bool *top = g_new0(bool, depth + 1);

	matcher->finding = finding;
	matcher->by_block = stack != fp_suppressed_stack(finding);
	matcher->frames = stack ? stack->frames : &unknown;
	matcher->visit++;
	matcher->best = NO_ENTRY;
	g_ptr_array_set_size(matcher->named, 0);
	for (size_t i = 0; i < depth; i++) {
		const struct fp_named_frame *named =
			fp_frame_cache_get(matcher->cache, &matcher->frames[i]);

		g_ptr_array_add(matcher->named, (void *)named);
		if (finding->kind == FP_KIND_LEAK)
			matcher->best = MIN(matcher->best, named->first_anywhere);
	}
	top[0] = true;
	visit_children(matcher, &matcher->trie.root, top);
	g_free(top);
	return matcher->best;
}

/* Keys that extend a match to other findings, each to the entry's index plus one. */
struct companions {
	GHashTable *statements, *blocks;
};

static void remember(GHashTable *table, uint64_t key, guint index)
{
	if (key)
		g_hash_table_insert(table, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(index + 1));
}

/* NO_ENTRY if the key is not there. */
static guint recall(GHashTable *table, uint64_t key)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(table, GSIZE_TO_POINTER(key))) - 1;
}

static guint find_entry(struct matcher *matcher, const struct fp_report_finding *finding,
			const struct companions *companions)
{
	guint index = first_match(matcher, finding, fp_suppressed_stack(finding));

	if (index != NO_ENTRY) {
		if (entry_at(matcher->set, index)->covers_block)
			remember(companions->blocks, fp_block_key(finding), index);
		return index;
	}
	if (fp_finding_can_be_late(finding) && finding->stacks[FP_ROLE_ALLOC])
		index = first_match(matcher, finding, finding->stacks[FP_ROLE_ALLOC]);
	/* The entry for damage that belonged to no block describes an absent stack. */
	if (index == NO_ENTRY && fp_finding_can_be_late(finding) && fp_finding_is_far(finding))
		index = first_match(matcher, finding, NULL);
	if (index == NO_ENTRY)
		return recall(companions->blocks, fp_block_key(finding));
	remember(companions->statements, fp_statement_key(finding), index);
	return index;
}

void fp_suppressions_apply(const struct fp_suppressions *set, struct fp_report *report)
{
	if (set->entries->len == 0)
		return;

	g_autoptr(GPtrArray) named = g_ptr_array_new();
	struct matcher matcher = { .set = set, .cache = fp_frame_cache_new(set), .named = named };
	g_autoptr(GHashTable) statements = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);
	guint *matches = g_new(guint, report->findings->len);
	guint first = report->suppressions->len;

	build_trie(&matcher, report->findings);
	for (guint i = 0; i < set->entries->len; i++) {
		const struct fp_entry *entry = entry_at(set, i);
		struct fp_report_suppression row = { .name = fp_report_string(report, entry->name),
						     .file = fp_report_string(report, entry->file),
						     .line = entry->line };

		g_array_append_val(report->suppressions, row);
	}
	for (guint i = 0; i < report->findings->len; i++)
		matches[i] = find_entry(&matcher, report->findings->pdata[i],
					&(struct companions){ statements, blocks });
	for (guint i = 0; i < report->findings->len; i++) {
		struct fp_report_finding *finding = report->findings->pdata[i];
		guint index = matches[i] != NO_ENTRY
				      ? matches[i]
				      : recall(statements, fp_statement_key(finding));

		if (index == NO_ENTRY)
			continue;

		struct fp_report_suppression *row = &g_array_index(
			report->suppressions, struct fp_report_suppression, first + index);

		row->uses += finding->count;
		finding->suppression = row->name;
	}
	g_free(matches);
	fp_trie_clear(&matcher.trie);
	fp_frame_cache_free(matcher.cache);
}
