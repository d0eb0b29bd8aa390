/* map.h - the hash table: from 64-bit keys other than 0 to values, of which 0 is "absent".
 *
 * Open addressing, at most three quarters full. All zero is empty. Writers need a lock of the
 * owner's, except to change the value of a key that is there. Context: as memory.h.
 */
#ifndef FP_CONTAINER_MAP_H
#define FP_CONTAINER_MAP_H

#include "lib/base/base.h"

#include <stdatomic.h>

struct fp_map_slot {
	_Atomic uint64_t key, value;
};

struct fp_map {
	struct fp_map_slot *_Atomic slots;
	atomic_size_t mask; /* never that of a larger table than slots */
	size_t count;
	/* Readers take no lock, so outgrown slots stay mapped, and keys must not be removed. */
	bool concurrent;
};

/* The slot that has key, or the empty one where it belongs. */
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

/* Can one more key be set without allocating? */
static inline bool fp_map_has_room(const struct fp_map *map)
{
	return map->count < map->mask - map->mask / 4;
}

/* False when out of memory, which cannot happen for a key that has been set before. */
bool fp_map_set(struct fp_map *map, uint64_t key, uint64_t value);
void fp_map_remove(struct fp_map *map, uint64_t key);
/* Makes room for that many keys in all, from the scratch reserve if it must. */
bool fp_map_reserve(struct fp_map *map, size_t keys);
/* Calls visit with each value but 0, in no order. visit must not add or remove keys. */
void fp_map_each(const struct fp_map *map, void (*visit)(uint64_t value, void *context),
		 void *context);
/* Both leave it empty; only the second gives its memory back. */
void fp_map_clear(struct fp_map *map);
void fp_map_free(struct fp_map *map);

#endif
