#include "lib/os/memory.h"

#include "lib/arch/x86_64/page.h"
#include "lib/os/lock.h"
#include "lib/os/seccomp.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#define LARGEST_STOCK (16384 * FP_MIB)
#define SMALLEST_STOCK FP_MIB
enum { SPARSE_RANGES = 1024 };

static struct fp_range sparse_tables[2][SPARSE_RANGES];
/* The set holds its own table too, unless that is still the static one. */
static struct fp_range first_table[64];
static struct {
	struct fp_lock lock;
	struct fp_ranges set;
	struct sparse {
		struct fp_ranges set;
		atomic_size_t size;
	} sparse[2]; /* by whether it was mapped as writable */
	struct fp_range stock;
} own = { .set = { first_table, 0, FP_COUNT(first_table) },
	  .sparse = { { .set = { sparse_tables[0], 0, SPARSE_RANGES } },
		      { .set = { sparse_tables[1], 0, SPARSE_RANGES } } } };

static struct fp_range range_of(const void *start, size_t size)
{
	return (struct fp_range){ (uintptr_t)start, (uintptr_t)start + fp_align_up(size, FP_PAGE) };
}

static struct sparse *sparse_at(uintptr_t address)
{
	for (struct sparse *sparse = own.sparse; sparse < own.sparse + FP_COUNT(own.sparse);
	     sparse++) {
		size_t i = fp_ranges_find(&sparse->set, address);

		if (i < sparse->set.count && sparse->set.table[i].start <= address)
			return sparse;
	}
	return NULL;
}

/* Past the room for them, further sparse ranges count as ordinary ones. */
static void add_sparse(struct sparse *sparse, struct fp_range range)
{
	if (sparse->set.count < sparse->set.capacity / 2) {
		fp_ranges_add(&sparse->set, range);
		sparse->size += range.end - range.start;
	}
}

static void forget(struct fp_range range)
{
	struct sparse *sparse = sparse_at(range.start);

	fp_ranges_remove(&own.set, range);
	if (sparse && sparse->set.count < sparse->set.capacity) {
		fp_ranges_remove(&sparse->set, range);
		sparse->size -= range.end - range.start;
	}
}

static void *take_from_stock(size_t size)
{
	void *start = (void *)own.stock.start;

	if (size > own.stock.end - own.stock.start)
		return NULL;
	own.stock.start += size;
	forget(range_of(start, size));
	return start;
}

static void *map(size_t size, int protection)
{
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS;

	if (!FP_SECCOMP_ALLOWS(SYS_mmap, 0, (long)size, protection, flags, -1))
		return protection == (PROT_READ | PROT_WRITE) ? take_from_stock(size) : NULL;

	void *start = mmap(NULL, size, protection, flags, -1, 0);
	return start == MAP_FAILED ? NULL : start;
}

static void unmap(void *start, size_t size)
{
	if (munmap(start, size) == 0)
		forget(range_of(start, size));
}

/* For a few removals and additions. */
static bool make_room(void)
{
	if (own.set.count + 4 <= own.set.capacity)
		return true;

	size_t old_size = own.set.capacity * sizeof(struct fp_range);
	size_t size = fp_align_up(2 * old_size, FP_PAGE);
	struct fp_range *old = own.set.table;
	struct fp_range *table = map(size, PROT_READ | PROT_WRITE);
	if (!table)
		return false;
	own.set.table = memcpy(table, old, old_size);
	own.set.capacity = size / sizeof(struct fp_range);
	fp_ranges_add(&own.set, range_of(table, size));
	if (old != first_table)
		unmap(old, old_size);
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
	fp_lock_acquire(&own.lock, FP_RANK_MEMORY);
	void *start = make_room() ? map_aligned(size, FP_MAX(align, FP_PAGE), protection) : NULL;
	if (start)
		fp_ranges_add(&own.set, range_of(start, size));
	fp_lock_release(&own.lock);
	errno = saved;
	return start;
}

void *fp_memory_map(size_t size)
{
	return fp_memory_map_aligned(size, FP_PAGE, PROT_READ | PROT_WRITE);
}

void *fp_memory_map_dense(size_t size, size_t align)
{
	bool huge = size >= FP_HUGE_PAGE;
	void *start = fp_memory_map_aligned(size, huge ? FP_MAX(align, FP_HUGE_PAGE) : align,
					    PROT_READ | PROT_WRITE);
	int saved = errno;

	if (start && huge)
		madvise(start, size, MADV_HUGEPAGE);
	errno = saved;
	return start;
}

void *fp_memory_resize(void *old, size_t old_size, size_t new_size)
{
	if (!old)
		return fp_memory_map(new_size);

	int saved = errno;
	fp_lock_acquire(&own.lock, FP_RANK_MEMORY);
	void *start = make_room() ? mremap(old, old_size, new_size, MREMAP_MAYMOVE) : MAP_FAILED;
	if (start != MAP_FAILED) {
		fp_ranges_remove(&own.set, range_of(old, old_size));
		fp_ranges_add(&own.set, range_of(start, new_size));
	}
	fp_lock_release(&own.lock);
	errno = saved;
	return start == MAP_FAILED ? NULL : start;
}

void fp_memory_unmap(void *start, size_t size)
{
	int saved = errno;

	fp_lock_acquire(&own.lock, FP_RANK_MEMORY);
	if (make_room())
		unmap(start, size);
	fp_lock_release(&own.lock);
	errno = saved;
}

bool fp_memory_discard(struct fp_range range)
{
	uintptr_t first = fp_align_up(range.start, FP_PAGE);
	uintptr_t last = fp_align_down(range.end, FP_PAGE);
	int saved = errno;
	bool discarded = first >= last || madvise((void *)first, last - first, MADV_DONTNEED) == 0;

	errno = saved;
	return discarded;
}

void *fp_memory_map_sparse(uintptr_t address, size_t size, int protection)
{
	int flags =
		MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED_NOREPLACE : 0);
	int saved = errno;

	fp_lock_acquire(&own.lock, FP_RANK_MEMORY);
	void *start =
		make_room() ? mmap((void *)address, size, PROT_NONE, flags, -1, 0) : MAP_FAILED;
	bool placed = address ? (uintptr_t)start == address : start != MAP_FAILED;
	/* After mlockall(MCL_FUTURE), an accessible mapping would be faulted in whole. */
	if (placed) {
		munlock(start, size);
		placed = protection == PROT_NONE || mprotect(start, size, protection) == 0;
	}
	if (placed) {
		fp_ranges_add(&own.set, range_of(start, size));
		add_sparse(&own.sparse[(protection & PROT_WRITE) != 0], range_of(start, size));
		/* A core dump would walk all of it, and a huge page would make one touch dear. */
		madvise(start, size, MADV_DONTDUMP);
		madvise(start, size, MADV_NOHUGEPAGE);
	} else if (start != MAP_FAILED) {
		munmap(start, size); /* an emulator has taken the address for a hint */
	}
	fp_lock_release(&own.lock);
	errno = saved;
	return placed ? start : NULL;
}

bool fp_memory_reserve(uintptr_t address, size_t size)
{
	return fp_memory_map_sparse(address, size, PROT_READ | PROT_WRITE);
}

size_t fp_memory_sparse_size(bool only_writable)
{
	return own.sparse[true].size + (only_writable ? 0 : own.sparse[false].size);
}

struct fp_range fp_memory_next_sparse(uintptr_t address)
{
	struct fp_range next = { 0 };

	fp_lock_acquire(&own.lock, FP_RANK_MEMORY);
	for (size_t kind = 0; kind < FP_COUNT(own.sparse); kind++) {
		const struct fp_ranges *set = &own.sparse[kind].set;
		size_t i = fp_ranges_find(set, address);

		if (i < set->count && (!next.end || set->table[i].start < next.start))
			next = set->table[i];
	}
	fp_lock_release(&own.lock);
	return next;
}

void fp_memory_stock_up(void)
{
	for (size_t size = LARGEST_STOCK; !own.stock.end && size >= SMALLEST_STOCK; size /= 4) {
		void *start = fp_memory_map_sparse(0, size, PROT_READ | PROT_WRITE);

		if (start)
			own.stock = range_of(start, size);
	}
}

size_t fp_memory_list(struct fp_range *ranges, size_t capacity)
{
	fp_lock_acquire(&own.lock, FP_RANK_MEMORY);
	size_t count = own.set.count;
	if (capacity)
		memcpy(ranges, own.set.table, FP_MIN(count, capacity) * sizeof(*ranges));
	fp_lock_release(&own.lock);
	return count;
}

void fp_memory_lock(void)
{
	fp_lock_acquire(&own.lock, FP_RANK_MEMORY);
}

void fp_memory_unlock(void)
{
	fp_lock_release(&own.lock);
}
