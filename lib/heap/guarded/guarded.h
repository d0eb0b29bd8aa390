/* guarded.h - blocks that lie against an inaccessible page, and become inaccessible when freed.
 *
 *   after:   | guard | 0xFD, header, data, padding | guard ... |
 *   before:  | guard | data, 0xFD                  | guard ... |
 *
 * Locking: one lock, taken by the calls themselves, and held while pages open or close.
 */
#ifndef FP_HEAP_GUARDED_H
#define FP_HEAP_GUARDED_H

#include "lib/heap/request.h"
#include "lib/pages/arena.h"

/* Who gets the last guards: each priority may use more of the budget than the one before. */
enum fp_guard_priority {
	FP_PRIORITY_SYSTEM_SAMPLE,
	FP_PRIORITY_SYSTEM_SITE,
	FP_PRIORITY_USER_SAMPLE,
	FP_PRIORITY_USER_SITE,
	FP_PRIORITY_ASKED,  /* the user asked for guards: only the machine's limits apply */
	FP_PRIORITY_SUSPECT /* and for this very block, more or less */
};

struct fp_guard_plan {
	enum fp_guard_priority priority;
	bool before;
	size_t align; /* the least; the request may ask for more */
};

/* Finds the request a place, whose record is BUSY. False if a limit is near. */
bool fp_guard_take(const struct fp_request *request, const struct fp_guard_plan *plan,
		   struct fp_block *block);
/* Takes over a block that is FREED. */
void fp_guard_put(struct fp_run *run);

/* Moves the first size bytes of one BUSY block to another by remapping their pages, if both are
 * guarded and lie alike within a page. The bytes around the data are then undefined. */
bool fp_guard_hand_over(const struct fp_block *from, const struct fp_block *to, size_t size);

/* Forgets the freed blocks, and unmaps what is not in use. */
void fp_guard_release_memory(void);
uint64_t fp_guard_refusals(void);

void fp_guard_lock(void);
void fp_guard_unlock(void);

#endif
