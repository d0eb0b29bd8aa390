#include "lib/container/map.h"

#include "lib/arch/x86_64/page.h"
#include "lib/os/memory.h"
#include "lib/os/meta.h"
#include "lib/os/scratch.h"

enum { FIRST_SLOTS = 64 };

static size_t length_of(const struct fp_map *map)
{
	return map->mask ? map->mask + 1 : 0;
}

static void fill(struct fp_map_slot *slot, uint64_t key, uint64_t value)
{
	atomic_store_explicit(&slot->value, value, memory_order_release);
	atomic_store_explicit(&slot->key, key, memory_order_release);
}

static void release(const struct fp_map *map, struct fp_map_slot *slots, size_t size)
{
	if (!map->concurrent)
		fp_scratch_free(slots, size);
	else if (size > FP_META_LARGEST_CUT) /* a reader who is still there finds it empty */
		fp_memory_discard(fp_range_at(slots, size));
}

static bool resize(struct fp_map *map, size_t length, void *(*allocate)(size_t size))
{
	struct fp_map_slot *old = map->slots;
	size_t old_length = length_of(map);
	struct fp_map_slot *slots = allocate(length * sizeof(*slots));
	if (!slots)
		return false;

	/* A probe would fault each fresh page in for reading first, and then again for writing. */
	for (size_t i = 0; i < length; i += FP_PAGE / sizeof(*slots))
		fill(&slots[i], 0, 0);
	for (size_t i = 0; i < old_length; i++) {
		if (old[i].key)
			fill(fp_map_probe(slots, length - 1, old[i].key), old[i].key, old[i].value);
	}
	map->slots = slots;
	map->mask = length - 1;
	release(map, old, old_length * sizeof(*old));
	return true;
}

bool fp_map_reserve(struct fp_map *map, size_t keys)
{
	size_t length = FIRST_SLOTS;

	while (length - length / 4 < keys)
		length *= 2;
	return length <= length_of(map) || resize(map, length, fp_scratch_alloc);
}

bool fp_map_set(struct fp_map *map, uint64_t key, uint64_t value)
{
	if (!map->mask || !fp_map_probe(map->slots, map->mask, key)->key) {
		if (!fp_map_has_room(map) &&
		    !resize(map, FP_MAX(2 * length_of(map), (size_t)FIRST_SLOTS), fp_meta_alloc))
			return false;
		map->count++;
	}
	fill(fp_map_probe(map->slots, map->mask, key), key, value);
	return true;
}

void fp_map_remove(struct fp_map *map, uint64_t key)
{
	struct fp_map_slot *slots = map->slots;
	size_t mask = map->mask;
	struct fp_map_slot *slot = mask ? fp_map_probe(slots, mask, key) : NULL;

	FP_ASSERT(!map->concurrent);
	if (!slot || !slot->key)
		return;
	fill(slot, 0, 0);
	map->count--;

	/* A probe ends at the gap, so the keys that follow it must find their places again. */
	for (size_t i = (size_t)(slot - slots) + 1; slots[i & mask].key; i++) {
		uint64_t moved = slots[i & mask].key, value = slots[i & mask].value;

		fill(&slots[i & mask], 0, 0);
		fill(fp_map_probe(slots, mask, moved), moved, value);
	}
}

void fp_map_each(const struct fp_map *map, void (*visit)(uint64_t value, void *context),
		 void *context)
{
	for (size_t i = 0; i < length_of(map); i++) {
		uint64_t value = map->slots[i].value;

		if (value)
			visit(value, context);
	}
}

void fp_map_clear(struct fp_map *map)
{
	for (size_t i = 0; i < length_of(map); i++)
		fill(&map->slots[i], 0, 0);
	map->count = 0;
}

void fp_map_free(struct fp_map *map)
{
	release(map, map->slots, length_of(map) * sizeof(struct fp_map_slot));
	*map = (struct fp_map){ .concurrent = map->concurrent };
}
