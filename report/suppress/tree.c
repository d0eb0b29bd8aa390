/* tree.c - entries arranged so that those which start with the same lines share them. */
#include "report/suppress/tree.h"

#include "lib/base.h"

static guint hash_node(gconstpointer key)
{
	const struct fp_node *node = key;

	return (guint)fp_hash_mix(fp_hash_mix(0, (uintptr_t)node->parent), (uintptr_t)node->label);
}

static gboolean same_place(gconstpointer left, gconstpointer right)
{
	const struct fp_node *a = left, *b = right;

	return a->parent == b->parent && a->label == b->label;
}

static void free_chain(void *first)
{
	for (struct fp_node *node = first, *next = NULL; node; node = next) {
		next = node->namesake;
		g_slist_free(node->keyless);
		g_slist_free(node->entries);
		g_free(node);
	}
}

struct fp_node *fp_tree_find(const struct fp_tree *tree, const struct fp_node *parent,
			     const char *label)
{
	struct fp_node wanted = { .parent = parent, .label = label };

	return tree->children ? g_hash_table_lookup(tree->children, &wanted) : NULL;
}

static struct fp_node *child(struct fp_tree *tree, struct fp_node *parent,
			     const struct fp_pattern *pattern)
{
	const char *label = pattern->key ? pattern->key : pattern->glob;
	struct fp_node *last = NULL;

	for (struct fp_node *node = fp_tree_find(tree, parent, label); node;
	     node = node->namesake) {
		if (node->pattern->type == pattern->type && node->pattern->glob == pattern->glob &&
		    node->pattern->line == pattern->line)
			return node;
		last = node;
	}

	struct fp_node *node = g_new(struct fp_node, 1);

	*node = (struct fp_node){ .parent = parent, .label = label, .pattern = pattern };
	if (last)
		last->namesake = node;
	else
		g_hash_table_add(tree->children, node);
	if (!pattern->key)
		parent->keyless = g_slist_prepend(parent->keyless, node);
	return node;
}

void fp_tree_add(struct fp_tree *tree, const struct fp_pattern *lines, guint count, guint entry)
{
	struct fp_node *node = &tree->root;

	if (!tree->children)
		tree->children = g_hash_table_new_full(hash_node, same_place, free_chain, NULL);
	for (guint i = 0; i < count; i++)
		node = child(tree, node, &lines[i]);
	node->entries = g_slist_prepend(node->entries, GUINT_TO_POINTER(entry));
}

void fp_tree_clear(struct fp_tree *tree)
{
	g_clear_pointer(&tree->children, g_hash_table_unref);
	g_clear_pointer(&tree->root.keyless, g_slist_free);
}
