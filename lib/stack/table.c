#include "lib/stack/table.h"

#include "lib/arch/x86_64/page.h"
#include "lib/os/lock.h"
#include "lib/os/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { FIRST_SLOTS = 64, FIRST_CHUNK = 2048, LARGEST_CHUNK = 128 * 1024 };

static struct fp_lock lock;
static _Thread_local volatile bool held;

void fp_table_lock(void)
{
	held = true;
	fp_lock_acquire(&lock);
}

void fp_table_unlock(void)
{
	fp_lock_release(&lock);
	held = false;
}

bool fp_table_is_locked(void)
{
	return held;
}

bool fp_table_try_lock(void)
{
	if (fp_lock_any_held())
		return false;
	fp_table_lock();
	return true;
}

void *fp_table_keep(size_t size, size_t align)
{
	static uintptr_t next, end;
	static size_t chunk = FIRST_CHUNK;
	uintptr_t start = fp_align_up(next, align);

	if (start + size > end) {
		size_t length = FP_MAX(size, chunk);

		start = (uintptr_t)fp_meta_alloc(length);
		if (!start)
			return NULL;
		end = start + length;
		chunk = FP_MIN(2 * chunk, LARGEST_CHUNK);
	}
	next = start + size;
	return (void *)start;
}

static void fill(struct fp_map_slot *slot, uint64_t key, uint64_t value)
{
	atomic_store_explicit(&slot->value, value, memory_order_release);
	atomic_store_explicit(&slot->key, key, memory_order_release);
}

/* Readers may still be in an outgrown table, so it stays mapped; they then find it empty. */
static void release(struct fp_map_slot *slots, size_t size)
{
	int saved = errno;

	if (size > FP_META_LARGEST_CUT)
		madvise(slots, size, MADV_DONTNEED);
	errno = saved;
}

static bool grow(struct fp_map *map)
{
	struct fp_map_slot *old = map->slots;
	size_t old_length = old ? map->mask + 1 : 0;
	size_t length = old ? 2 * old_length : FIRST_SLOTS;
	struct fp_map_slot *slots = fp_meta_alloc(length * sizeof(*slots));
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
	release(old, old_length * sizeof(*old));
	return true;
}

bool fp_map_set(struct fp_map *map, uint64_t key, uint64_t value)
{
	if (!map->mask || !fp_map_probe(map->slots, map->mask, key)->key) {
		if (map->count >= map->mask - map->mask / 4 && !grow(map))
			return false;
		map->count++;
	}
	fill(fp_map_probe(map->slots, map->mask, key), key, value);
	return true;
}

uint32_t fp_array_add(struct fp_array *array, const void *element, size_t element_size)
{
	uint32_t id = array->count + 1;
	unsigned part = fp_array_part(id);

	if (!array->parts[part])
		array->parts[part] = fp_meta_alloc(element_size << (part + FP_ARRAY_FIRST_SHIFT));
	if (!array->parts[part])
		return 0;
	memcpy(fp_array_at(array, id, element_size), element, element_size);
	atomic_store_explicit(&array->count, id, memory_order_release);
	return id;
}

uint64_t fp_hash_string(uint64_t hash, const char *string)
{
	while (*string)
		hash = fp_hash_mix(hash, (unsigned char)*string++);
	return hash;
}
