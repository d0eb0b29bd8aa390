#include "lib/pages/arena.h"

#include "lib/os/lock.h"
#include "lib/os/memory.h"
#include "lib/os/meta.h"
#include "lib/pages/shadow.h"

#include <sys/mman.h>

/* A free run this long goes back to the kernel. */
#define RETURNED_FROM (64 * FP_MIB)

struct fp_span **fp_span_map[FP_LEAVES];

static struct fp_lock lock;
static struct fp_run interior;	/* what the inner units of free runs map to */
static struct fp_ranges extent; /* of all arenas */

static void *map_plain(size_t size)
{
	/* A larger mapping is for one block, which may well stay sparse. */
	return size <= fp_plain_arena.largest_chunk
		       ? fp_memory_map_dense(size, fp_shadow_on && size == FP_SHADOW_HUGE ? size
											  : FP_UNIT)
		       : fp_memory_map_aligned(size, FP_UNIT, PROT_READ | PROT_WRITE);
}

/* A chunk's shadow, and its huge pages, take memory before the program needs it. So it is small
 * beside the heap so far. */
struct fp_arena fp_plain_arena = {
	.map = map_plain, .growth_shift = 3, .first_chunk = FP_MIB, .largest_chunk = 8 * FP_MIB
};

void fp_run_list_append(struct fp_run_list *list, struct fp_run *run)
{
	run->next = NULL;
	run->previous = list->last;
	*(list->last ? &list->last->next : &list->first) = run;
	list->last = run;
	list->count++;
	list->bytes += fp_run_size(run);
}

void fp_run_list_remove(struct fp_run_list *list, struct fp_run *run)
{
	*(run->previous ? &run->previous->next : &list->first) = run->next;
	*(run->next ? &run->next->previous : &list->last) = run->previous;
	list->count--;
	list->bytes -= fp_run_size(run);
}

static void set_map(uintptr_t start, uintptr_t end, struct fp_run *run)
{
	for (; start < end; start += FP_UNIT) {
		struct fp_span **leaf = fp_span_map[start >> FP_LEAF_SHIFT];
		leaf[(start >> FP_UNIT_SHIFT) % FP_LEAF_UNITS] = run ? &run->span : NULL;
	}
}

static bool add_leaves(uintptr_t start, uintptr_t end)
{
	for (size_t i = start >> FP_LEAF_SHIFT; i <= (end - 1) >> FP_LEAF_SHIFT; i++) {
		if (!fp_span_map[i])
			fp_span_map[i] = fp_memory_map(FP_LEAF_UNITS * sizeof(struct fp_span *));
		if (!fp_span_map[i])
			return false;
	}
	return true;
}

static bool make_room_in_extent(void)
{
	if (extent.count < extent.capacity)
		return true;

	size_t size = extent.capacity * sizeof(struct fp_range);
	size_t larger = FP_MAX(2 * size, 32 * sizeof(struct fp_range));
	struct fp_range *table = fp_meta_alloc(larger);
	if (!table)
		return false;
	for (size_t i = 0; i < extent.count; i++)
		table[i] = extent.table[i];
	fp_meta_free(extent.table, size);
	extent.table = table;
	extent.capacity = larger / sizeof(struct fp_range);
	return true;
}

/* Lists hold one length each up to 8 units, then a quarter of a doubling. */
static unsigned list_of(size_t size)
{
	size_t units = size / FP_UNIT;
	if (units < 8)
		return (unsigned)units;

	unsigned shift = fp_log2(units) - 2;
	return (unsigned)FP_MIN((size_t)4 * shift + (units >> shift), FP_ARENA_LISTS - 1);
}

static void enlist(struct fp_run *run)
{
	unsigned list = list_of(fp_run_size(run));

	set_map(run->start, run->start + FP_UNIT, run);
	set_map(run->end - FP_UNIT, run->end, run);
	fp_run_list_append(&run->arena->free[list], run);
	run->arena->occupied |= UINT64_C(1) << list;
}

static void delist(struct fp_run *run)
{
	unsigned list = list_of(fp_run_size(run));

	set_map(run->start, run->start + FP_UNIT, &interior);
	set_map(run->end - FP_UNIT, run->end, &interior);
	fp_run_list_remove(&run->arena->free[list], run);
	if (!run->arena->free[list].first)
		run->arena->occupied &= ~(UINT64_C(1) << list);
}

/* A run that is taken but not yet published has no slots either, but its first is still 0. */
static bool is_listed(const struct fp_run *run, const struct fp_arena *arena)
{
	return run && run->arena == arena && run->span.kind == FP_SPAN_FREE && run->span.first;
}

static void absorb(struct fp_run *run, uintptr_t neighbour_address)
{
	struct fp_run *neighbour = fp_run_of(fp_span_at(neighbour_address));

	if (!is_listed(neighbour, run->arena))
		return;
	delist(neighbour);
	run->start = FP_MIN(run->start, neighbour->start);
	run->end = FP_MAX(run->end, neighbour->end);
	fp_meta_free(neighbour, sizeof(*neighbour));
}

static void set_free(struct fp_run *run)
{
	run->span = (struct fp_span){ .first = run->start };
	set_map(run->start, run->end, &interior);
	absorb(run, run->start - 1);
	absorb(run, run->end);
	enlist(run);
}

static void unmap(struct fp_run *run)
{
	delist(run);
	set_map(run->start, run->end, NULL);
	fp_ranges_remove(&extent, (struct fp_range){ run->start, run->end });
	run->arena->mapped -= fp_run_size(run);
	if (fp_shadow_on)
		fp_shadow_paint(fp_run_whole(run), FP_SHADE_SET);
	fp_memory_unmap((void *)run->start, fp_run_size(run));
	fp_meta_free(run, sizeof(*run));
}

/* Only where a stray access would not fault, and where the run is no more than a chunk for many. */
static void forbid(const struct fp_run *run)
{
	if (run->arena == &fp_plain_arena && fp_run_size(run) <= run->arena->largest_chunk)
		fp_shadow_forbid_fresh(fp_run_whole(run));
}

void fp_arena_forbid_free_runs(void)
{
	for (size_t list = 0; list < FP_ARENA_LISTS; list++)
		for (const struct fp_run *run = fp_plain_arena.free[list].first; run;
		     run = run->next)
			forbid(run);
}

static struct fp_run *add_chunk(struct fp_arena *arena, size_t size)
{
	struct fp_run *run = fp_meta_alloc(sizeof(*run));
	uintptr_t start = run && make_room_in_extent() ? (uintptr_t)arena->map(size) : 0;

	if (!start || !add_leaves(start, start + size)) {
		if (start)
			fp_memory_unmap((void *)start, size);
		fp_meta_free(run, sizeof(*run));
		return NULL;
	}
	*run = (struct fp_run){ .arena = arena, .start = start, .end = start + size };
	fp_ranges_add(&extent, (struct fp_range){ run->start, run->end });
	arena->mapped += size;
	if (fp_shadow_on)
		forbid(run);
	set_free(run);
	return run;
}

/* Adds a chunk; or just what is needed, near a limit or if a second such run would not fit. */
static struct fp_run *grow(struct fp_arena *arena, size_t size)
{
	size_t share = arena->mapped >> arena->growth_shift;
	size_t chunk = (size_t)1 << fp_log2(FP_MAX(share, arena->first_chunk));

	chunk = FP_MIN(chunk, arena->largest_chunk);
	struct fp_run *run = chunk >= 2 * size ? add_chunk(arena, chunk) : NULL;
	return run ? run : add_chunk(arena, size);
}

static struct fp_run *find(const struct fp_arena *arena, size_t size)
{
	unsigned list = list_of(size);
	struct fp_run *run = arena->free[list].first;

	if (run && fp_run_size(run) >= size)
		return run;

	uint64_t longer = arena->occupied >> list >> 1;
	return longer ? arena->free[list + 1 + (unsigned)__builtin_ctzll(longer)].first : NULL;
}

static struct fp_run *cut(struct fp_run *whole, size_t size)
{
	struct fp_run *run = fp_meta_alloc(sizeof(*run));
	if (!run)
		return NULL;

	*run = (struct fp_run){ .arena = whole->arena,
				.start = whole->start,
				.end = whole->start + size };
	delist(whole);
	whole->start = run->end;
	if (whole->start < whole->end)
		enlist(whole);
	else
		fp_meta_free(whole, sizeof(*whole));
	set_map(run->start, run->end, run);
	return run;
}

struct fp_run *fp_arena_take(struct fp_arena *arena, size_t size, bool may_grow)
{
	size = fp_align_up(size, FP_UNIT);
	fp_lock_acquire(&lock, FP_RANK_ARENA);
	struct fp_run *run = find(arena, size);
	if (!run && may_grow)
		run = grow(arena, size);
	if (run)
		run = cut(run, size);
	fp_lock_release(&lock);
	return run;
}

void fp_run_publish(struct fp_run *run, const struct fp_span *span)
{
	fp_lock_acquire(&lock, FP_RANK_ARENA);
	run->span = *span;
	fp_lock_release(&lock);
}

void fp_arena_give(struct fp_run *run)
{
	fp_lock_acquire(&lock, FP_RANK_ARENA);
	set_free(run);
	if (fp_run_size(run) >= RETURNED_FROM && make_room_in_extent())
		unmap(run);
	fp_lock_release(&lock);
}

void fp_arena_trim(struct fp_arena *arena)
{
	fp_lock_acquire(&lock, FP_RANK_ARENA);
	while (arena->occupied && make_room_in_extent())
		unmap(arena->free[fp_log2(arena->occupied)].first);
	fp_lock_release(&lock);
}

void fp_arena_lock(void)
{
	fp_lock_acquire(&lock, FP_RANK_ARENA);
}

void fp_arena_unlock(void)
{
	fp_lock_release(&lock);
}

struct fp_run *fp_run_from(uintptr_t address)
{
	for (size_t i = fp_ranges_find(&extent, address); i < extent.count; i++) {
		address = FP_MAX(address, extent.table[i].start);
		while (address < extent.table[i].end) {
			struct fp_run *run = fp_run_of(fp_span_at(address));
			if (run->span.slots)
				return run;
			address = run == &interior ? fp_align_down(address, FP_UNIT) + FP_UNIT
						   : run->end;
		}
	}
	return NULL;
}

void fp_span_each(void (*visit)(struct fp_span *span, void *context), void *context)
{
	for (struct fp_run *run = fp_run_from(0); run; run = fp_run_from(run->end))
		visit(&run->span, context);
}

size_t fp_arena_longest(const struct fp_arena *arena)
{
	size_t longest = 0;

	if (arena->occupied) {
		const struct fp_run *run = arena->free[fp_log2(arena->occupied)].first;
		for (; run; run = run->next)
			longest = FP_MAX(longest, fp_run_size(run));
	}
	return longest;
}

static bool is_in_its_list(const struct fp_run *run)
{
	unsigned list = list_of(fp_run_size(run));
	const struct fp_run_list *runs = &run->arena->free[list];

	return run->arena->occupied >> list & 1 &&
	       (run->previous ? run->previous->next : runs->first) == run &&
	       (run->next ? run->next->previous : runs->last) == run;
}

static bool run_is_valid(const struct fp_run *run)
{
	bool is_free = is_listed(run, run->arena);

	for (uintptr_t unit = run->start; unit < run->end; unit += FP_UNIT) {
		bool inner = is_free && unit != run->start && unit != run->end - FP_UNIT;

		if (fp_run_of(fp_span_at(unit)) != (inner ? &interior : run))
			return false;
	}
	return !is_free ||
	       (is_in_its_list(run) && !is_listed(fp_run_of(fp_span_at(run->end)), run->arena));
}

bool fp_arena_is_valid(void)
{
	for (size_t i = 0; i < extent.count; i++) {
		for (uintptr_t address = extent.table[i].start; address < extent.table[i].end;) {
			const struct fp_run *run = fp_run_of(fp_span_at(address));

			if (!run || run->start != address || !run_is_valid(run))
				return false;
			address = run->end;
		}
	}
	return true;
}
