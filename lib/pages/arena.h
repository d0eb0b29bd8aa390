/* arena.h - runs of pages, split when taken and coalesced when given back.
 *
 * Invariants, checked by fp_arena_is_valid():
 *   A1  every unit of a run in use maps to that run.
 *   A2  the first and last unit of a free run map to it, and the others to a span without slots.
 *   A3  no two free runs of one arena adjoin.
 *   A4  a free run is in the list for its size, and occupied has a bit for each list in use.
 * Locking: one lock covers all arenas and the map. The calls take it themselves, except as noted.
 */
#ifndef FP_PAGES_ARENA_H
#define FP_PAGES_ARENA_H

#include "lib/base/ranges.h"
#include "lib/pages/span.h"

struct fp_arena;

/* A span, with its place in an arena. */
struct fp_run {
	struct fp_span span;
	struct fp_arena *arena;
	uintptr_t start, end;
	struct fp_run *next, *previous; /* in its owner's list */
	uint64_t owner[5];		/* zero when the run is taken; the arena never reads it */
};

static inline struct fp_run *fp_run_of(struct fp_span *span)
{
	return (struct fp_run *)span;
}

static inline size_t fp_run_size(const struct fp_run *run)
{
	return run->end - run->start;
}

static inline struct fp_range fp_run_whole(const struct fp_run *run)
{
	return (struct fp_range){ run->start, run->end };
}

/* Of a single block. */
static inline struct fp_range fp_run_slot(const struct fp_run *run)
{
	return (struct fp_range){ run->span.first, run->span.first + run->span.slot_size };
}

/* All zero is empty. */
struct fp_run_list {
	struct fp_run *first, *last;
	size_t count, bytes;
};

void fp_run_list_append(struct fp_run_list *list, struct fp_run *run);
void fp_run_list_remove(struct fp_run_list *list, struct fp_run *run);

#define FP_ARENA_LISTS 64

struct fp_arena {
	/* Maps size bytes at a unit boundary, in the state in which this arena keeps free runs. */
	void *(*map)(size_t size);
	unsigned growth_shift; /* a chunk is about as large as mapped >> this */
	size_t first_chunk, largest_chunk;
	size_t mapped;
	uint64_t occupied; /* a bit for each list that is not empty */
	struct fp_run_list free[FP_ARENA_LISTS];
};

/* Readable and writable memory, for slabs and unguarded large blocks. */
extern FP_HIDDEN struct fp_arena fp_plain_arena;

/* A run of at least size bytes, as yet without slots, or NULL. */
struct fp_run *fp_arena_take(struct fp_arena *arena, size_t size, bool may_grow);
/* Makes span the run's own, so that lookups and walks find its slots. */
void fp_run_publish(struct fp_run *run, const struct fp_span *span);
void fp_arena_give(struct fp_run *run);
/* Returns the free runs to the kernel. */
void fp_arena_trim(struct fp_arena *arena);

void fp_arena_lock(void);
void fp_arena_unlock(void);

/* The first run in use that ends above address, or NULL. The caller holds the lock. */
struct fp_run *fp_run_from(uintptr_t address);
/* The size of the longest free run. The caller holds the lock. */
size_t fp_arena_longest(const struct fp_arena *arena);

/* For a shadow that has just been mapped. The caller holds the lock. */
void fp_arena_forbid_free_runs(void);

/* Do the invariants hold for all arenas? The caller holds the lock. */
bool fp_arena_is_valid(void);

#endif
