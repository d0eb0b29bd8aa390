/* arena.h - runs of pages, split when taken and coalesced when given back.
 *
 * Invariants:
 *   A1  every unit of a run in use maps to that run.
 *   A2  the first and last unit of a free run map to it, and the others to a span without slots.
 *   A3  no two free runs of one arena adjoin.
 * Locking: one lock covers all arenas and the map. The calls take it themselves, except as noted.
 */
#ifndef FP_PAGES_ARENA_H
#define FP_PAGES_ARENA_H

#include "lib/base/ranges.h"
#include "lib/heap/block.h"

struct fp_arena;

/* A span, with what only the heap needs to know of it. */
struct fp_run {
	struct fp_span span;
	struct fp_arena *arena;
	uintptr_t start, end;
	struct fp_run *next, *previous; /* in its owner's list */
	union {
		struct {
			uint64_t *vacant; /* a bit for each slot that no thread holds */
			uint32_t vacancies;
			unsigned shard;
		} slab;
		struct {
			struct fp_block_record record;
			/* Guarded blocks only. */
			uintptr_t breach[2];	/* opened guard pages, before and after; or 0 */
			fp_stack_id last_fault; /* 0 if none */
			bool untidy; /* pages other than a live block's may be open, or hold data */
		} lone;
	};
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

/* Of a lone block. */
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
	size_t first_chunk, largest_chunk;
	size_t mapped;
	uint64_t occupied; /* a bit for each list that is not empty */
	struct fp_run_list free[FP_ARENA_LISTS];
};

/* Readable and writable memory, for slabs and unguarded lone blocks. */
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

#endif
