#include "lib/os/memory.h"

#include "lib/cpu/caller.h"
#include "lib/os/lock.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

/* The table lists its own mapping too, unless it is still the static one. */
static struct fp_range first_table[128];
static struct {
	struct fp_lock lock;
	struct fp_range *table;
	size_t count, capacity;
} own = { .table = first_table, .capacity = FP_COUNT(first_table) };

static void *map(size_t size, int protection)
{
	void *start = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return start == MAP_FAILED ? NULL : start;
}

static struct fp_range *entry_of(const void *start)
{
	struct fp_range *range = own.table + own.count - 1;

	while (range->start != (uintptr_t)start)
		range--;
	return range;
}

static struct fp_range range_of(const void *start, size_t size)
{
	return (struct fp_range){ (uintptr_t)start, (uintptr_t)start + fp_align_up(size, FP_PAGE) };
}

static void unmap(void *start, size_t size)
{
	struct fp_range *entry = entry_of(start);

	*entry = own.table[--own.count];
	munmap(start, size);
}

static bool make_room(void)
{
	if (own.count < own.capacity)
		return true;

	size_t size = own.capacity * sizeof(*own.table);
	struct fp_range *old = own.table;
	struct fp_range *table = map(2 * size, PROT_READ | PROT_WRITE);
	if (!table)
		return false;
	own.table = memcpy(table, old, size);
	own.capacity *= 2;
	own.table[own.count++] = range_of(table, 2 * size);
	if (old != first_table)
		unmap(old, size);
	return true;
}

static void *map_aligned(size_t size, size_t align, int protection)
{
	size_t spare = align - FP_PAGE;
	char *start = map(size + spare, protection);
	if (!start)
		return NULL;

	/* The kernel maps downwards: the highest fit is the one that adjoins the last mapping. */
	char *aligned = (char *)fp_align_down((uintptr_t)start + spare, align);
	if (aligned > start)
		munmap(start, (size_t)(aligned - start));
	if (aligned < start + spare)
		munmap(aligned + size, (size_t)(start + spare - aligned));
	return aligned;
}

void *fp_memory_map_aligned(size_t size, size_t align, int protection)
{
	int saved = errno;

	size = fp_align_up(size, FP_PAGE);
	fp_lock_acquire(&own.lock);
	void *start = make_room() ? map_aligned(size, FP_MAX(align, FP_PAGE), protection) : NULL;
	if (start)
		own.table[own.count++] = range_of(start, size);
	fp_lock_release(&own.lock);
	errno = saved;
	return start;
}

void *fp_memory_map(size_t size)
{
	return fp_memory_map_aligned(size, FP_PAGE, PROT_READ | PROT_WRITE);
}

void *fp_memory_resize(void *old, size_t old_size, size_t new_size)
{
	if (!old)
		return fp_memory_map(new_size);

	int saved = errno;
	fp_lock_acquire(&own.lock);
	void *start = mremap(old, old_size, new_size, MREMAP_MAYMOVE);
	if (start != MAP_FAILED)
		*entry_of(old) = range_of(start, new_size);
	fp_lock_release(&own.lock);
	errno = saved;
	return start == MAP_FAILED ? NULL : start;
}

void fp_memory_unmap(void *start, size_t size)
{
	int saved = errno;

	fp_lock_acquire(&own.lock);
	unmap(start, size);
	fp_lock_release(&own.lock);
	errno = saved;
}

size_t fp_memory_list(struct fp_range *ranges, size_t capacity)
{
	fp_lock_acquire(&own.lock);
	size_t count = own.count;
	if (capacity)
		memcpy(ranges, own.table, FP_MIN(count, capacity) * sizeof(*ranges));
	fp_lock_release(&own.lock);
	return count;
}

/* Small objects are cut from chunks in multiples of GRAIN, and recycled by size. */
enum { GRAIN = 64, LARGEST_CUT = 32 * 1024, FIRST_CHUNK = 256 * 1024, LARGEST_CHUNK = 4 << 20 };

static struct {
	struct fp_lock lock;
	char *next;
	size_t left, chunk;
	void *unused[LARGEST_CUT / GRAIN + 1];
} meta;

static void *cut(size_t size)
{
	if (meta.left < size) {
		size_t chunk = meta.chunk ? FP_MIN(2 * meta.chunk, LARGEST_CHUNK) : FIRST_CHUNK;
		char *start = fp_memory_map(chunk);
		if (!start)
			return NULL;
		meta.next = start;
		meta.left = meta.chunk = chunk;
	}
	meta.next += size;
	meta.left -= size;
	return meta.next - size;
}

void *fp_meta_alloc(size_t size)
{
	if (size > LARGEST_CUT)
		return fp_memory_map(size);

	size = fp_align_up(FP_MAX(size, 1), GRAIN);
	fp_lock_acquire(&meta.lock);
	void **recycled = meta.unused[size / GRAIN];
	void *object = recycled ? recycled : cut(size);
	if (recycled)
		meta.unused[size / GRAIN] = *recycled;
	fp_lock_release(&meta.lock);
	return recycled ? memset(object, 0, size) : object;
}

void fp_meta_free(void *object, size_t size)
{
	if (!object)
		return;
	if (size > LARGEST_CUT) {
		fp_memory_unmap(object, size);
		return;
	}

	void **list = &meta.unused[fp_align_up(FP_MAX(size, 1), GRAIN) / GRAIN];
	fp_lock_acquire(&meta.lock);
	*(void **)object = *list;
	*list = object;
	fp_lock_release(&meta.lock);
}

void fp_memory_lock(void)
{
	fp_lock_acquire(&meta.lock);
	fp_lock_acquire(&own.lock);
}

void fp_memory_unlock(void)
{
	fp_lock_release(&own.lock);
	fp_lock_release(&meta.lock);
}
