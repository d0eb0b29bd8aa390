/* tree.h - entries arranged so that those which start with the same lines share them.
 *
 * Private to report/suppress/.
 */
#ifndef FP_SUPPRESS_TREE_H
#define FP_SUPPRESS_TREE_H

#include "report/suppress/entry.h"

/* One line, after the lines on the way from the root. */
struct fp_node {
	const struct fp_node *parent;
	const char *label;		  /* the pattern's key or, without one, its glob */
	const struct fp_pattern *pattern; /* NULL in the root */
	struct fp_node *namesake;	  /* the parent's next child with that label */
	GSList *keyless;		  /* the children that have no key to be found by */
	GSList *entries;		  /* the indexes of those that end here */
	guint visit;			  /* for the walker's use */
};

/* All zero is an empty tree. */
struct fp_tree {
	struct fp_node root;
	GHashTable *children; /* a set of nodes, by parent and label: the first of each chain */
};

/* lines must outlive the tree. */
void fp_tree_add(struct fp_tree *tree, const struct fp_pattern *lines, guint count, guint entry);
void fp_tree_clear(struct fp_tree *tree);

/* The first of parent's children with that label, or NULL. */
struct fp_node *fp_tree_find(const struct fp_tree *tree, const struct fp_node *parent,
			     const char *label);

#endif
