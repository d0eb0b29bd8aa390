/* table.h - a hash table of the caller's nodes, in which keys may repeat.
 *
 * Operations take constant time on average. Locking is the caller's.
 */
#ifndef FP_API_TABLE_H
#define FP_API_TABLE_H

#include "lib/base/base.h"

/* The first member of whatever the table holds. */
struct fp_node {
	struct fp_node *next;
	uint64_t key;
};

/* All zero is an empty table. */
struct fp_table {
	struct fp_node **buckets;
	size_t capacity, count;
};

/* Adds a zeroed object of size bytes that starts with a node. NULL when out of memory. */
void *fp_table_add(struct fp_table *table, uint64_t key, size_t size);
/* Removes and frees an object. */
void fp_table_remove(struct fp_table *table, struct fp_node *node, size_t size);
/* Frees everything in a table whose objects are all of one size. */
void fp_table_clear(struct fp_table *table, size_t size);

/* An object with this key, and then the others; NULL at the end. */
void *fp_table_find(const struct fp_table *table, uint64_t key);
void *fp_table_find_next(const struct fp_node *node);

#endif
