/* trie.h - entries arranged so that those which start with the same lines share them.
 *
 * Private to report/suppress/.
 */
#ifndef FP_SUPPRESS_TRIE_H
#define FP_SUPPRESS_TRIE_H

#include "report/suppress/entry.h"

/* One line, after the lines on the way from the root. */
struct fp_trie_node {
	const struct fp_trie_node *parent;
	const char *label;		  /* the pattern's key or, without one, its glob */
	const struct fp_pattern *pattern; /* NULL in the root */
	struct fp_trie_node *same_label;  /* the parent's next child with that label */
	GSList *keyless;		  /* the children that have no key to be found by */
	GSList *entries;		  /* the indexes of those that end here */
	guint visit;			  /* for the walker's use */
};

/* All zero is an empty trie. */
struct fp_trie {
	struct fp_trie_node root;
	GHashTable *children; /* a set of nodes, by parent and label: the first of each chain */
};

/* lines must outlive the trie. */
void fp_trie_add(struct fp_trie *trie, const struct fp_pattern *lines, guint count, guint entry);
void fp_trie_clear(struct fp_trie *trie);

/* The first of parent's children with that label, or NULL. */
struct fp_trie_node *fp_trie_find(const struct fp_trie *trie, const struct fp_trie_node *parent,
				  const char *label);

#endif
