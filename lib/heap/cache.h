/* cache.h - one thread's slots: its quarantine and its supply, in one queue for each class.
 *
 * A freed slot joins the tail of its class's queue, and malloc takes from the head, but only slots
 * that are reusable. An epoch ends whenever the thread has freed a part of the quarantine's budget,
 * and a slot becomes reusable FP_EPOCHS epochs after its own. So it waits as long as in a single
 * queue of that many bytes, and nothing is evicted one by one.
 *
 * Invariants, modulo 2^32, checked by fp_cache_is_valid():
 *   C1  head <= reusable <= epoch_ends[0] <= ... <= epoch_ends[FP_EPOCHS - 1] <= tail
 *   C2  tail - head <= capacity, which is 0 or a power of two.
 *   C3  each slot from head to tail is FREED, and of the queue's class.
 * All zero is valid: every queue is both empty and full, which leads to the slow paths.
 */
#ifndef FP_HEAP_CACHE_H
#define FP_HEAP_CACHE_H

#include "lib/heap/class.h"
#include "lib/heap/slab.h"

#define FP_EPOCHS 4
/* A ring is too long to stay in the cache, so its entries are fetched this far ahead. */
#define FP_RING_AHEAD 12

struct fp_bin {
	_Alignas(64) struct fp_slot *ring;
	uint32_t capacity, head, reusable, tail;
	uint32_t epoch_ends[FP_EPOCHS];
	uint64_t requests; /* served in this class, from here or otherwise */
};

struct fp_cache {
	unsigned shard;
	int64_t epoch_left;		    /* bytes */
	struct fp_bin bins[FP_CLASSES + 1]; /* the last only counts requests */
};

FP_INLINE struct fp_slot *fp_bin_at(const struct fp_bin *bin, uint32_t position)
{
	return &bin->ring[position & (bin->capacity - 1)];
}

FP_INLINE bool fp_bin_has_slot(const struct fp_bin *bin)
{
	return bin->head != bin->reusable;
}

FP_INLINE bool fp_bin_has_room(const struct fp_bin *bin)
{
	return bin->tail - bin->head != bin->capacity;
}

/* A thread starts (1) or ceases (-1) to use a cache. In a crowd, each gets a part of the budget. */
void fp_cache_count_threads(int change);

/* These make the test of the same name true, unless memory has run out. */
bool fp_cache_make_slot(struct fp_cache *cache, unsigned size_class);
bool fp_cache_make_room(struct fp_cache *cache, unsigned size_class);

/* Makes more slots reusable, and hands those that were so for a whole epoch back to the slabs. */
void fp_cache_end_epoch(struct fp_cache *cache);
/* Hands every slot back. */
void fp_cache_flush(struct fp_cache *cache);

bool fp_cache_is_valid(const struct fp_cache *cache);

/* The bin has room. */
FP_INLINE void fp_cache_put(struct fp_cache *cache, struct fp_bin *bin, struct fp_slot slot,
			    size_t slot_size)
{
	struct fp_slot *tail = fp_bin_at(bin, bin->tail);

	*tail = slot;
	__builtin_prefetch(tail + FP_RING_AHEAD, 1);
	bin->tail++;
	cache->epoch_left -= (int64_t)slot_size;
	if (FP_UNLIKELY(cache->epoch_left < 0))
		fp_cache_end_epoch(cache);
}

#endif
