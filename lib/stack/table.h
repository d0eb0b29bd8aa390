/* table.h - the containers of lib/stack/. They only grow, and readers take no lock.
 *
 * All zero is empty. Writers hold the stack lock.
 */
#ifndef FP_STACK_TABLE_H
#define FP_STACK_TABLE_H

#include "lib/base/base.h"

#include <stdatomic.h>

/* The stack lock. */
void fp_table_lock(void);
void fp_table_unlock(void);
/* Does this thread hold or await it? */
bool fp_table_is_locked(void);
/* Takes it, unless this thread holds a lock already, as when a signal has interrupted us. The
 * caller must then make do with what is known. */
bool fp_table_try_lock(void);

/* Memory that is never freed, zeroed and aligned to align. NULL when out of memory. */
void *fp_table_keep(size_t size, size_t align);

/* A hash map from keys other than 0 to values; the value 0 is "absent". */
struct fp_map {
	struct fp_map_slot {
		_Atomic uint64_t key, value;
	} * _Atomic slots;
	atomic_size_t mask; /* never that of a larger table than slots */
	size_t count;
};

FP_INLINE struct fp_map_slot *fp_map_probe(struct fp_map_slot *slots, size_t mask, uint64_t key)
{
	size_t i = fp_hash_mix(0, key) >> 32;

	/* Bounded, for a reader who has the old mask and the new slots. */
	for (size_t last = i + mask; i != last; i++) {
		uint64_t found = slots[i & mask].key;

		if (found == key || !found)
			break;
	}
	return &slots[i & mask];
}

/* Without the lock this may miss a key while the map grows: ask again under the lock. */
FP_INLINE uint64_t fp_map_get(const struct fp_map *map, uint64_t key)
{
	size_t mask = map->mask;
	if (!mask)
		return 0;

	const struct fp_map_slot *slot = fp_map_probe(map->slots, mask, key);
	return slot->key == key ? slot->value : 0;
}

/* False when out of memory, which cannot happen for a key that has been set before. */
bool fp_map_set(struct fp_map *map, uint64_t key, uint64_t value);

/* Elements that never move, with ids from 1. Each part is twice as long as the one before. */
#define FP_ARRAY_FIRST_SHIFT 5

struct fp_array {
	_Atomic uint32_t count;
	char *parts[32];
};

FP_INLINE unsigned fp_array_part(uint32_t id)
{
	return 31U - (unsigned)__builtin_clz((id >> FP_ARRAY_FIRST_SHIFT) + 1);
}

FP_INLINE void *fp_array_at(const struct fp_array *array, uint32_t id, size_t element_size)
{
	unsigned part = fp_array_part(id);
	uint32_t first = ((1U << part) - 1) << FP_ARRAY_FIRST_SHIFT;

	return array->parts[part] + (id - first) * element_size;
}

/* Appends a copy of element and returns its id, or 0 when out of memory. */
uint32_t fp_array_add(struct fp_array *array, const void *element, size_t element_size);

/* Folds a string into hash. */
uint64_t fp_hash_string(uint64_t hash, const char *string);

#endif
