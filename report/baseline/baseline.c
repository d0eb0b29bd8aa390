#include "report/baseline/baseline.h"

#include "report/model/fingerprint.h"

#include <string.h>

/* How many findings of one outline are tried as a partner, so that pairing stays linear. */
#define MAX_CANDIDATES 64

static const struct fp_report_frame *next_user_frame(const struct fp_report_stack *stack,
						     size_t *index)
{
	while (stack && *index < stack->depth)
		if (stack->frames[(*index)++].user)
			return &stack->frames[*index - 1];
	return NULL;
}

static bool sources_agree(const struct fp_report_finding *a, const struct fp_report_finding *b)
{
	for (size_t role = 0; role < FP_ROLE_ORIGIN; role++) {
		const struct fp_report_frame *left, *right;

		for (size_t i = 0, j = 0; (left = next_user_frame(a->stacks[role], &i)) &&
					  (right = next_user_frame(b->stacks[role], &j));)
			if (left->source && right->source &&
			    strcmp(left->source, right->source) != 0)
				return false;
	}
	return true;
}

static GHashTable *fingerprints_of(const GPtrArray *findings)
{
	GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < findings->len; i++) {
		const struct fp_report_finding *finding = findings->pdata[i];

		g_hash_table_add(set, (gpointer)finding->fingerprint);
	}
	return set;
}

/* Outline to a queue of the findings whose fingerprints are not in seen. */
static GHashTable *group_unseen(const GPtrArray *findings, GHashTable *seen)
{
	GHashTable *groups = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_queue_free);

	for (guint i = 0; i < findings->len; i++) {
		struct fp_report_finding *finding = findings->pdata[i];

		if (g_hash_table_contains(seen, finding->fingerprint))
			continue;

		gpointer outline = GSIZE_TO_POINTER(fp_outline(finding));

		if (!g_hash_table_contains(groups, outline))
			g_hash_table_insert(groups, outline, g_queue_new());
		g_queue_push_tail(g_hash_table_lookup(groups, outline), finding);
	}
	return groups;
}

/* Takes finding's partner out of groups, and adds its fingerprint to seen. */
static bool take_partner(GHashTable *groups, const struct fp_report_finding *finding,
			 GHashTable *seen)
{
	GQueue *group = g_hash_table_lookup(groups, GSIZE_TO_POINTER(fp_outline(finding)));
	GList *link = group ? group->head : NULL;

	for (unsigned tried = 0; link && tried < MAX_CANDIDATES; link = link->next, tried++) {
		const struct fp_report_finding *old = link->data;

		if (sources_agree(old, finding)) {
			g_hash_table_add(seen, (gpointer)old->fingerprint);
			g_queue_delete_link(group, link);
			return true;
		}
	}
	return false;
}

GPtrArray *fp_baseline_compare(const struct fp_report *baseline, struct fp_report *report)
{
	g_autoptr(GHashTable) known = fingerprints_of(baseline->findings);
	g_autoptr(GHashTable) seen = fingerprints_of(report->findings);
	g_autoptr(GHashTable) groups = group_unseen(baseline->findings, seen);
	GPtrArray *missing = g_ptr_array_new();

	for (guint i = 0; i < report->findings->len; i++) {
		struct fp_report_finding *finding = report->findings->pdata[i];

		finding->baselined = g_hash_table_contains(known, finding->fingerprint) ||
				     take_partner(groups, finding, seen);
	}
	for (guint i = 0; i < baseline->findings->len; i++) {
		struct fp_report_finding *old = baseline->findings->pdata[i];

		if (!g_hash_table_contains(seen, old->fingerprint))
			g_ptr_array_add(missing, old);
	}
	return missing;
}
