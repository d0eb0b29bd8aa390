/* table.h - rows of the caller's own type, owned by a map in which keys may repeat.
 *
 * Operations take constant time on average. Locking is the caller's.
 */
#ifndef FP_CONTAINER_TABLE_H
#define FP_CONTAINER_TABLE_H

#include "lib/container/map.h"

/* The first member of whatever the table holds. */
struct fp_row {
	struct fp_row *next; /* under the same key of the map */
	uint64_t key;
};

/* All zero is an empty table. */
struct fp_table {
	struct fp_map first_rows;
};

/* Adds a zeroed row of size bytes. NULL when out of memory. */
void *fp_table_add(struct fp_table *table, uint64_t key, size_t size);
/* Removes and frees a row. */
void fp_table_remove(struct fp_table *table, struct fp_row *row, size_t size);
/* Frees everything in a table whose rows are all of one size. */
void fp_table_clear(struct fp_table *table, size_t size);

/* A row with this key, and then the others; NULL at the end. */
void *fp_table_find(const struct fp_table *table, uint64_t key);
void *fp_table_find_next(const struct fp_row *row);

#endif
