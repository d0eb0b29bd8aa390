#include "lib/heap/slab.h"

#include "lib/arch/x86_64/order.h"
#include "lib/heap/class.h"
#include "lib/heap/events.h"
#include "lib/heap/run.h"
#include "lib/os/lock.h"
#include "lib/os/meta.h"
#include "lib/pages/arena.h"
#include "lib/pages/shadow.h"

#include <string.h>

#define USUAL_SLAB (64 * FP_KIB)
enum { SHARDS = 8, FEWEST_SLOTS = 4, WORD_BITS = 64, CACHE_LINE = 64 };

/* A slab is in neither list while threads hold all of its slots. */
static struct stock {
	_Alignas(CACHE_LINE) struct fp_lock lock;
	struct fp_run_list partial, empty;
	size_t bytes, peak_bytes;
} stocks[SHARDS * FP_CLASSES];

static atomic_uint threads_served;

static atomic_size_t empty_slabs;

static struct stock *stock_of(unsigned shard, unsigned size_class)
{
	return &stocks[shard * FP_CLASSES + size_class];
}

static struct stock *end_of_stocks(void)
{
	unsigned served = threads_served;

	return stock_of(FP_MIN(served, SHARDS), 0);
}

unsigned fp_slab_next_shard(void)
{
	return threads_served++ % SHARDS;
}

/* One record more than slots, never used, stands for the slab's tail. */
static size_t records_size(size_t slots)
{
	return (slots + 1) * sizeof(struct fp_block_record);
}

static size_t tables_size(size_t slots)
{
	return records_size(slots) + fp_align_up(slots, WORD_BITS) / 8;
}

static struct fp_run *take_run(size_t size)
{
	struct fp_run *run = fp_arena_take(&fp_plain_arena, size, false);

	while (!run && fp_slab_reclaim())
		run = fp_arena_take(&fp_plain_arena, size, false);
	return run ? run : fp_arena_take(&fp_plain_arena, size, true);
}

/* Most classes only ever hold a few blocks, so the first slab of each is as small as can be. */
static struct fp_run *new_slab(unsigned size_class, bool is_first)
{
	size_t slot_size = fp_class_slot(size_class);
	struct fp_run *run =
		take_run(is_first ? slot_size : FP_MAX(USUAL_SLAB, FEWEST_SLOTS * slot_size));
	if (!run)
		return NULL;

	/* fp_shadow_paint_small() forbids as much as a header after the last slot. */
	size_t tail = slot_size <= FP_TINY_SLOT ? FP_HEADER_SIZE : 0;
	uint32_t slots = (uint32_t)((fp_run_size(run) - tail) / slot_size);
	char *tables = fp_meta_alloc(tables_size(slots));
	if (!tables) {
		fp_arena_give(run);
		return NULL;
	}
	fp_slab_of(run)->vacant = (uint64_t *)(tables + records_size(slots));
	fp_slab_of(run)->vacancies = slots;
	memset(fp_slab_of(run)->vacant, UINT8_MAX, (size_t)(slots / WORD_BITS) * sizeof(uint64_t));
	if (slots % WORD_BITS)
		fp_slab_of(run)->vacant[slots / WORD_BITS] = (UINT64_C(1) << slots % WORD_BITS) - 1;

	uint64_t reciprocal = (UINT64_C(1) << FP_RECIPROCAL_SHIFT) / slot_size + 1;
	fp_run_publish(run, &(struct fp_span){ .first = run->start,
					       .reciprocal = reciprocal,
					       .records = (struct fp_block_record *)tables,
					       .slot_size = slot_size,
					       .slots = slots,
					       .kind = FP_SPAN_SLAB,
					       .size_class = (uint8_t)size_class });
	if (fp_shadow_on)
		fp_shadow_paint(fp_run_whole(run), FP_SHADE_FORBIDDEN);
	return run;
}

static struct fp_run *pop_empty(struct stock *stock)
{
	struct fp_run *run = stock->empty.first;

	if (run) {
		fp_run_list_remove(&stock->empty, run);
		empty_slabs--;
	}
	return run;
}

static size_t take_from(struct fp_run *run, struct fp_slot *slots, size_t wanted)
{
	size_t count = 0;

	wanted = FP_MIN(wanted, fp_slab_of(run)->vacancies);
	for (size_t word = 0; count < wanted; word++) {
		uint64_t bits = fp_slab_of(run)->vacant[word];
		for (; bits && count < wanted; bits &= bits - 1) {
			size_t index = word * WORD_BITS + (size_t)__builtin_ctzll(bits);
			slots[count++] =
				(struct fp_slot){ run->span.first + index * run->span.slot_size,
						  &run->span.records[index] };
		}
		fp_slab_of(run)->vacant[word] = bits;
	}
	fp_slab_of(run)->vacancies -= (uint32_t)count;
	return count;
}

/* A slab hands out its lowest slots first, so those that were never used adjoin, at the end. */
static void prepare_unused(const struct fp_slot *slots, size_t count, size_t slot_size)
{
	if (slots[count - 1].record->state != FP_STATE_UNUSED)
		return;

	size_t first = count - 1;
	while (first > 0 && slots[first - 1].record->state == FP_STATE_UNUSED)
		first--;
	memset((void *)slots[first].start, FP_FILL_FREED, (count - first) * slot_size);
	FP_ORDER_STORES();
	for (size_t i = first; i < count; i++)
		slots[i].record->status = FP_STATE_FREED;
}

size_t fp_slab_take(unsigned shard, unsigned size_class, struct fp_slot *slots, size_t wanted)
{
	struct stock *stock = stock_of(shard, size_class);
	struct fp_run *added = NULL;

	fp_lock_acquire(&stock->lock, FP_RANK_SLAB);
	if (!stock->partial.first) {
		struct fp_run *run = pop_empty(stock);
		if (!run) {
			bool is_first = !stock->bytes;

			fp_lock_release(&stock->lock);
			run = new_slab(size_class, is_first);
			if (!run)
				return 0;
			fp_slab_of(run)->shard = shard;
			fp_lock_acquire(&stock->lock, FP_RANK_SLAB);
			stock->bytes += fp_run_size(run);
			stock->peak_bytes = FP_MAX(stock->peak_bytes, stock->bytes);
		}
		fp_run_list_append(&stock->partial, run);
		added = run;
	}

	/* Another thread may have added one while the lock was released. */
	struct fp_run *run = added ? added : stock->partial.first;
	size_t count = take_from(run, slots, wanted);
	if (!fp_slab_of(run)->vacancies)
		fp_run_list_remove(&stock->partial, run);
	fp_lock_release(&stock->lock);
	prepare_unused(slots, count, run->span.slot_size);
	return count;
}

static void give(struct stock *stock, struct fp_run *run, const struct fp_slot *slot)
{
	size_t index = (size_t)(slot->record - run->span.records);

	fp_slab_of(run)->vacant[index / WORD_BITS] |= UINT64_C(1) << index % WORD_BITS;
	if (fp_slab_of(run)->vacancies++ == 0)
		fp_run_list_append(&stock->partial, run);
	if (fp_slab_of(run)->vacancies == run->span.slots) {
		fp_run_list_remove(&stock->partial, run);
		fp_run_list_append(&stock->empty, run);
		empty_slabs++;
	}
}

void fp_slab_give(const struct fp_slot *slots, size_t count)
{
	struct stock *locked = NULL;

	for (size_t i = 0; i < count; i++) {
		struct fp_run *run = fp_run_of(fp_span_at(slots[i].start));
		struct stock *stock = stock_of(fp_slab_of(run)->shard, run->span.size_class);

		if (stock != locked) {
			if (locked)
				fp_lock_release(&locked->lock);
			fp_lock_acquire(&stock->lock, FP_RANK_SLAB);
			locked = stock;
		}
		give(stock, run, &slots[i]);
	}
	if (locked)
		fp_lock_release(&locked->lock);
}

static void break_up(struct fp_run *run)
{
	struct fp_span *span = &run->span;
	void *tables = span->records;
	size_t size = tables_size(span->slots);

	fp_event_reuse(span, 0, span->slots);
	fp_arena_give(run);
	fp_meta_free(tables, size);
}

bool fp_slab_reclaim(void)
{
	for (struct stock *stock = stocks; empty_slabs && stock < end_of_stocks(); stock++) {
		if (!stock->empty.first)
			continue;
		fp_lock_acquire(&stock->lock, FP_RANK_SLAB);
		struct fp_run *run = pop_empty(stock);
		if (run)
			stock->bytes -= fp_run_size(run);
		fp_lock_release(&stock->lock);
		if (run) {
			break_up(run);
			return true;
		}
	}
	return false;
}

size_t fp_slab_peak_bytes(unsigned size_class)
{
	size_t bytes = 0;

	for (unsigned shard = 0; stock_of(shard, 0) < end_of_stocks(); shard++)
		bytes += stock_of(shard, size_class)->peak_bytes;
	return bytes;
}

void fp_slab_lock(void)
{
	for (struct stock *stock = stocks; stock < end_of_stocks(); stock++)
		fp_lock_acquire(&stock->lock, FP_RANK_SLAB);
}

void fp_slab_unlock(void)
{
	for (struct stock *stock = stocks; stock < end_of_stocks(); stock++)
		fp_lock_release(&stock->lock);
}

static bool list_is_valid(const struct fp_run_list *list, bool empty)
{
	size_t runs = 0;

	for (const struct fp_run *run = list->first; run; run = run->next, runs++) {
		uint32_t vacancies = 0;

		for (size_t i = 0; i < run->span.slots; i++) {
			unsigned state = run->span.records[i].state;

			if (!(fp_slab_of(run)->vacant[i / WORD_BITS] >> i % WORD_BITS & 1))
				continue;
			if (state == FP_STATE_LIVE || state == FP_STATE_BUSY)
				return false;
			vacancies++;
		}
		if (!vacancies || vacancies != fp_slab_of(run)->vacancies ||
		    (vacancies == run->span.slots) != empty)
			return false;
	}
	return runs == list->count;
}

bool fp_slab_is_valid(void)
{
	for (const struct stock *stock = stocks; stock < end_of_stocks(); stock++)
		if (!list_is_valid(&stock->partial, false) || !list_is_valid(&stock->empty, true))
			return false;
	return true;
}
