/* budget.h - how many blocks may be guarded at a time, and by which back end.
 *
 * Locking: the caller holds the guard lock.
 */
#ifndef FP_HEAP_GUARDED_BUDGET_H
#define FP_HEAP_GUARDED_BUDGET_H

#include "lib/heap/guarded/guarded.h"

static inline bool fp_slot_is_large(size_t slot_size)
{
	return slot_size > FP_SLAB_SIZE;
}

/* Where a block of this priority may go, or NULL. */
struct fp_arena *fp_budget_arena(size_t slot_size, enum fp_guard_priority priority);
/* Counts a block that comes to life (1) or is freed (-1). */
void fp_budget_count(const struct fp_run *run, int change);

/* How many freed small blocks may be kept beside the live ones. */
size_t fp_budget_freed_blocks(void);
/* Live blocks in the protected arena. */
size_t fp_budget_protected_blocks(void);

/* Do the counts agree with the records? The caller holds the arena lock too. */
bool fp_budget_is_valid(void);

#endif
