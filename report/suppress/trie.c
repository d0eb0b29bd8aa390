/* trie.c - entries arranged so that those which start with the same lines share them. */
#include "report/suppress/trie.h"

#include "lib/base/base.h"

static guint hash_node(gconstpointer key)
{
	const struct fp_trie_node *node = key;

	return (guint)fp_hash_mix(fp_hash_mix(0, (uintptr_t)node->parent), (uintptr_t)node->label);
}

static gboolean same_place(gconstpointer left, gconstpointer right)
{
	const struct fp_trie_node *a = left, *b = right;

	return a->parent == b->parent && a->label == b->label;
}

static void free_chain(void *first)
{
	for (struct fp_trie_node *node = first, *next = NULL; node; node = next) {
		next = node->same_label;
		g_slist_free(node->keyless);
		g_slist_free(node->entries);
		g_free(node);
	}
}

struct fp_trie_node *fp_trie_find(const struct fp_trie *trie, const struct fp_trie_node *parent,
				  const char *label)
{
	struct fp_trie_node wanted = { .parent = parent, .label = label };

	return trie->children ? g_hash_table_lookup(trie->children, &wanted) : NULL;
}

static struct fp_trie_node *child(struct fp_trie *trie, struct fp_trie_node *parent,
				  const struct fp_pattern *pattern)
{
	const char *label = pattern->key ? pattern->key : pattern->glob;
	struct fp_trie_node *last = NULL;

	for (struct fp_trie_node *node = fp_trie_find(trie, parent, label); node;
	     node = node->same_label) {
		if (node->pattern->type == pattern->type && node->pattern->glob == pattern->glob &&
		    node->pattern->line == pattern->line)
			return node;
		last = node;
	}

	struct fp_trie_node *node = g_new(struct fp_trie_node, 1);

	*node = (struct fp_trie_node){ .parent = parent, .label = label, .pattern = pattern };
	if (last)
		last->same_label = node;
	else
		g_hash_table_add(trie->children, node);
	if (!pattern->key)
		parent->keyless = g_slist_prepend(parent->keyless, node);
	return node;
}

void fp_trie_add(struct fp_trie *trie, const struct fp_pattern *lines, guint count, guint entry)
{
	struct fp_trie_node *node = &trie->root;

	if (!trie->children)
		trie->children = g_hash_table_new_full(hash_node, same_place, free_chain, NULL);
	for (guint i = 0; i < count; i++)
		node = child(trie, node, &lines[i]);
	node->entries = g_slist_prepend(node->entries, GUINT_TO_POINTER(entry));
}

void fp_trie_clear(struct fp_trie *trie)
{
	g_clear_pointer(&trie->children, g_hash_table_unref);
	g_clear_pointer(&trie->root.keyless, g_slist_free);
}
