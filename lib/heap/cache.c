#include "lib/heap/cache.h"

#include "lib/options/options.h"
#include "lib/os/meta.h"

#include <stdatomic.h>
#include <string.h>

enum { FIRST_CAPACITY = 16, FIRST_BATCH = 4, LARGEST_BATCH = 64 };
enum { UNSHARED_THREADS = 8, SMALLEST_SHARE = 32 };
#define BATCH_BYTES (16 * FP_KIB)

static atomic_int threads;

static bool reserve(struct fp_bin *bin, uint32_t room)
{
	uint32_t needed = bin->tail - bin->head + room;
	if (needed <= bin->capacity)
		return true;

	uint32_t capacity = FP_MAX(2U << fp_log2(needed), FIRST_CAPACITY);
	struct fp_slot *ring = fp_meta_alloc(capacity * sizeof(*ring));
	if (!ring)
		return false;
	for (uint32_t i = bin->head; i != bin->tail; i++)
		ring[i & (capacity - 1)] = *fp_bin_at(bin, i);
	fp_meta_free(bin->ring, bin->capacity * sizeof(*ring));
	bin->ring = ring;
	bin->capacity = capacity;
	return true;
}

bool fp_cache_make_room(struct fp_cache *cache, unsigned size_class)
{
	return reserve(&cache->bins[size_class], 1);
}

void fp_cache_count_threads(int change)
{
	threads += change;
}

/* A budget is for each of the first few threads; more of them share what those would have. */
static size_t share_of(size_t budget)
{
	size_t sharers = (size_t)FP_MAX(threads, UNSHARED_THREADS);

	return FP_MAX(budget / sharers * UNSHARED_THREADS, budget / SMALLEST_SHARE);
}

bool fp_cache_make_slot(struct fp_cache *cache, unsigned size_class)
{
	struct fp_bin *bin = &cache->bins[size_class];
	if (fp_bin_has_slot(bin))
		return true;

	/* Batches grow with the use of a class, so that a small program touches few pages. */
	size_t wanted = FP_MIN(FIRST_BATCH + bin->requests / 4, LARGEST_BATCH);
	wanted = FP_MIN(wanted, share_of(BATCH_BYTES) / fp_class_slot(size_class) + 1);
	if (!reserve(bin, (uint32_t)wanted))
		return false;

	/* Straight into the ring, as the caller's stack may be small; so not across its end. */
	size_t before = (size_t)(fp_bin_at(bin, bin->head - 1) - bin->ring) + 1;
	wanted = FP_MIN(wanted, before);

	struct fp_slot *place = bin->ring + before - wanted;
	size_t count = fp_slab_take(cache->shard, size_class, place, wanted);
	memmove(place + wanted - count, place, count * sizeof(*place));
	bin->head -= (uint32_t)count;
	return count;
}

static void hand_back_reusable(struct fp_bin *bin)
{
	while (fp_bin_has_slot(bin)) {
		struct fp_slot *first = fp_bin_at(bin, bin->head);
		uint32_t unwrapped = (uint32_t)(bin->ring + bin->capacity - first);
		uint32_t count = FP_MIN(bin->reusable - bin->head, unwrapped);

		fp_slab_give(first, count);
		bin->head += count;
	}
}

void fp_cache_end_epoch(struct fp_cache *cache)
{
	FP_ASSERT(fp_cache_is_valid(cache));
	cache->epoch_left = (int64_t)(share_of(fp_options.quarantine) / FP_EPOCHS);
	for (unsigned i = 0; i < FP_CLASSES; i++) {
		struct fp_bin *bin = &cache->bins[i];
		if (bin->head == bin->tail)
			continue;

		hand_back_reusable(bin);
		bin->reusable = bin->epoch_ends[0];
		for (unsigned epoch = 1; epoch < FP_EPOCHS; epoch++)
			bin->epoch_ends[epoch - 1] = bin->epoch_ends[epoch];
		bin->epoch_ends[FP_EPOCHS - 1] = bin->tail;
	}
}

void fp_cache_flush(struct fp_cache *cache)
{
	/* One epoch to close the current one, and one to hand back its slots. */
	for (unsigned epoch = 0; epoch < FP_EPOCHS + 2; epoch++)
		fp_cache_end_epoch(cache);
}

static bool bin_is_valid(const struct fp_bin *bin, unsigned size_class)
{
	uint32_t length = bin->tail - bin->head;
	uint32_t position = bin->reusable - bin->head;

	for (unsigned epoch = 0; epoch < FP_EPOCHS; epoch++) {
		if (bin->epoch_ends[epoch] - bin->head < position)
			return false;
		position = bin->epoch_ends[epoch] - bin->head;
	}
	if (position > length || length > bin->capacity || bin->capacity & (bin->capacity - 1))
		return false;
	for (uint32_t i = bin->head; i != bin->tail; i++) {
		const struct fp_slot *slot = fp_bin_at(bin, i);

		if (slot->record->state != FP_STATE_FREED ||
		    fp_span_at(slot->start)->size_class != size_class)
			return false;
	}
	return true;
}

bool fp_cache_is_valid(const struct fp_cache *cache)
{
	for (unsigned i = 0; i < FP_CLASSES; i++)
		if (!bin_is_valid(&cache->bins[i], i))
			return false;
	return true;
}
