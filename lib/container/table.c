#include "lib/container/table.h"

#include "lib/os/meta.h"

/* The map has no key 0, so those rows are chained with those of 1. */
static uint64_t map_key(uint64_t key)
{
	return key ? key : 1;
}

static struct fp_row *first_row(const struct fp_table *table, uint64_t key)
{
	return (struct fp_row *)fp_map_get(&table->first_rows, map_key(key));
}

void *fp_table_add(struct fp_table *table, uint64_t key, size_t size)
{
	struct fp_row *row = fp_meta_alloc(size);
	if (!row)
		return NULL;

	*row = (struct fp_row){ first_row(table, key), key };
	if (fp_map_set(&table->first_rows, map_key(key), (uintptr_t)row))
		return row;
	fp_meta_free(row, size);
	return NULL;
}

void fp_table_remove(struct fp_table *table, struct fp_row *row, size_t size)
{
	struct fp_row *first = first_row(table, row->key), **link = &first;

	while (*link != row)
		link = &(*link)->next;
	*link = row->next;
	if (first)
		fp_map_set(&table->first_rows, map_key(row->key), (uintptr_t)first);
	else
		fp_map_remove(&table->first_rows, map_key(row->key));
	fp_meta_free(row, size);
}

static void free_rows(uint64_t first, void *size)
{
	for (struct fp_row *row = (struct fp_row *)first, *next; row; row = next) {
		next = row->next;
		fp_meta_free(row, *(const size_t *)size);
	}
}

void fp_table_clear(struct fp_table *table, size_t size)
{
	fp_map_each(&table->first_rows, free_rows, &size);
	fp_map_free(&table->first_rows);
}

static struct fp_row *first_with(struct fp_row *row, uint64_t key)
{
	while (row && row->key != key)
		row = row->next;
	return row;
}

void *fp_table_find(const struct fp_table *table, uint64_t key)
{
	return first_with(first_row(table, key), key);
}

void *fp_table_find_next(const struct fp_row *row)
{
	return first_with(row->next, row->key);
}
