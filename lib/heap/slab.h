/* slab.h - the slots that no thread holds.
 *
 * A slot keeps its record and its freed fill while it is here, so a late write or a second free
 * still shows. An empty slab is broken up only when another class needs the memory.
 * Each slab belongs to one of a few shards, so that threads seldom share its cache lines.
 *
 * Invariants, checked by fp_slab_is_valid():
 *   S1  vacancies counts the vacant bits, and no vacant slot is LIVE or BUSY.
 *   S2  a slab is in the empty list if all its slots are vacant, and in the partial one if some
 * are. Locking: one lock for each class of each shard, taken by the calls themselves.
 */
#ifndef FP_HEAP_SLAB_H
#define FP_HEAP_SLAB_H

#include "lib/heap/block.h"

/* A slot that is FREED, and should hold nothing but the freed fill. */
struct fp_slot {
	uintptr_t start;
	struct fp_block_record *record;
};

/* The shard for one more thread. The caller holds the threads' lock. */
unsigned fp_slab_next_shard(void);

/* Stores up to wanted slots, in order of address. Returns their number: 0 if memory ran out. */
size_t fp_slab_take(unsigned shard, unsigned size_class, struct fp_slot *slots, size_t wanted);
void fp_slab_give(const struct fp_slot *slots, size_t count);

/* Returns one empty slab to the arena. False if there is none. */
bool fp_slab_reclaim(void);

size_t fp_slab_peak_bytes(unsigned size_class);

/* The caller holds the threads' lock. */
void fp_slab_lock(void);
void fp_slab_unlock(void);

/* The caller holds fp_slab_lock(). */
bool fp_slab_is_valid(void);

#endif
