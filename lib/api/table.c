#include "lib/api/table.h"

#include "lib/os/memory.h"

#define FIRST_CAPACITY ((size_t)64)

static struct fp_node **bucket_of(const struct fp_table *table, uint64_t key)
{
	return &table->buckets[fp_hash_mix(0, key) & (table->capacity - 1)];
}

static void insert(struct fp_table *table, struct fp_node *node)
{
	struct fp_node **bucket = bucket_of(table, node->key);

	node->next = *bucket;
	*bucket = node;
	table->count++;
}

/* Moves the nodes to heir, or without one frees them, and frees the buckets. */
static void dissolve(const struct fp_table *table, struct fp_table *heir, size_t node_size)
{
	for (size_t i = 0; i < table->capacity; i++) {
		for (struct fp_node *node = table->buckets[i], *next; node; node = next) {
			next = node->next;
			if (heir)
				insert(heir, node);
			else
				fp_meta_free(node, node_size);
		}
	}
	if (table->buckets)
		fp_meta_free(table->buckets, table->capacity * sizeof(*table->buckets));
}

static bool grow(struct fp_table *table)
{
	size_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
	struct fp_table larger = { fp_meta_alloc(capacity * sizeof(*table->buckets)), capacity, 0 };

	if (!larger.buckets)
		return false;
	dissolve(table, &larger, 0);
	*table = larger;
	return true;
}

void *fp_table_add(struct fp_table *table, uint64_t key, size_t size)
{
	if (table->count == table->capacity && !grow(table))
		return NULL;

	struct fp_node *node = fp_meta_alloc(size);
	if (node) {
		node->key = key;
		insert(table, node);
	}
	return node;
}

void fp_table_remove(struct fp_table *table, struct fp_node *node, size_t size)
{
	struct fp_node **link = bucket_of(table, node->key);

	while (*link != node)
		link = &(*link)->next;
	*link = node->next;
	table->count--;
	fp_meta_free(node, size);
}

void fp_table_clear(struct fp_table *table, size_t size)
{
	dissolve(table, NULL, size);
	*table = (struct fp_table){ 0 };
}

static struct fp_node *first_with(struct fp_node *node, uint64_t key)
{
	while (node && node->key != key)
		node = node->next;
	return node;
}

void *fp_table_find(const struct fp_table *table, uint64_t key)
{
	return table->count ? first_with(*bucket_of(table, key), key) : NULL;
}

void *fp_table_find_next(const struct fp_node *node)
{
	return first_with(node->next, node->key);
}
