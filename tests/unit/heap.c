/* heap.c - the heap against a simple model, under seeded random use and abuse. */
#include "tests/support/harness.h"

#include "lib/detect/fence/check.h"
#include "lib/heap/class.h"
#include "lib/heap/heap.h"
#include "lib/heap/layout.h"
#include "lib/heap/room.h"
#include "lib/heap/thread.h"
#include "lib/heap/usage.h"
#include "lib/malloc/malloc.h"
#include "lib/options/options.h"
#include "lib/pages/arena.h"
#include "lib/record/record.h"

#include <string.h>

enum { BLOCKS = 600, STEPS = 30000 };

/* The link sends the heap's findings here. */
static struct fp_finding last_finding;
static size_t findings;

bool __wrap_fp_record_finding(const struct fp_finding *finding);
bool __wrap_fp_record_finding(const struct fp_finding *finding)
{
	last_finding = *finding;
	findings++;
	return true;
}

static struct model {
	uint8_t *data;
	size_t size;
	uint8_t byte;
} blocks[BLOCKS];

static GRand *dice;

static size_t below(size_t limit)
{
	return (size_t)g_rand_int_range(dice, 0, (gint32)limit);
}

static size_t random_size(void)
{
	static const size_t limits[] = { 30, 30, 100, 100, 100, 600, 600, 5000 };

	return below(100) ? below(limits[below(G_N_ELEMENTS(limits))]) : below(400000);
}

static void assert_filled(const uint8_t *data, size_t size, uint8_t byte)
{
	struct fp_range range = { (uintptr_t)data, (uintptr_t)data + size };

	assert_int_equal(fp_bytes_unlike(range, byte).start, 0);
}

static void own(struct model *block, uint8_t *data, size_t size)
{
	assert_non_null(data);
	assert_int_equal((uintptr_t)data % FP_MIN_ALIGN, 0);
	assert_int_equal(fp_malloc_size_of(data), size);
	assert_int_equal(fp_access_room(data + size / 2), size - size / 2);
	*block = (struct model){ data, size, (uint8_t)below(FP_FILL_NEW) };
	memset(data, block->byte, size);
}

static void allocate(struct model *block)
{
	size_t size = random_size();
	size_t align = (size_t)1 << below(16);
	uint8_t *data;

	switch (below(8)) {
	case 0:
		data = fp_malloc_zeroed(size, FP_CALLER());
		assert_filled(data, size, 0);
		break;
	case 1:
		data = fp_malloc_aligned(size, align, FP_FAMILY_MALLOC, FP_CALLER());
		assert_int_equal((uintptr_t)data % align, 0);
		break;
	default:
		data = fp_malloc(size, FP_FAMILY_MALLOC, FP_CALLER());
		assert_filled(data, FP_MIN(size, FP_FILLED), FP_FILL_NEW);
	}
	own(block, data, size);
}

/* Often by small steps and many times over, which earns the block spare room. */
static void resize(struct model *block)
{
	for (size_t steps = below(8) ? 1 : 30; steps; steps--) {
		size_t size = 1 + (below(10) ? block->size * 31 / 32 + below(40) : random_size());
		uint8_t *data = fp_realloc(block->data, size, FP_CALLER());

		assert_filled(data, FP_MIN(size, block->size), block->byte);
		own(block, data, size);
	}
}

static void release(struct model *block)
{
	assert_filled(block->data, block->size, block->byte);
	fp_free(block->data, FP_FAMILY_MALLOC, FP_CALLER());
	assert_int_equal(fp_access_room(block->data), 0);
	*block = (struct model){ 0 };
}

static void expect(enum fp_kind kind, const uint8_t *data, const uint8_t *address)
{
	assert_int_equal(findings, 1);
	assert_int_equal(last_finding.kind, kind);
	assert_int_equal(last_finding.block.address, (uintptr_t)data);
	assert_int_equal(last_finding.address, (uintptr_t)address);
	findings = 0;
}

/* Each bug must be exactly one finding, and leave the heap as the model has it. */
static void abuse(struct model *block)
{
	uint8_t *data = block->data;
	size_t size = block->size;
	uint8_t *target;

	if (fp_span_at((uintptr_t)data)->guarded)
		return;
	switch (below(5)) {
	case 0:
		target = data + size + below(FP_MIN_FENCE);
		*target = 0;
		release(block);
		expect(FP_KIND_OVERFLOW, data, target);
		break;
	case 1:
		target = data - 1 - below(FP_HEADER_SIZE - sizeof(uint64_t));
		*target ^= 1;
		release(block);
		expect(FP_KIND_UNDERFLOW, data, target);
		break;
	case 2:
		release(block);
		target = data + below(FP_MIN(size + 1, FP_FILLED));
		*target = 0;
		assert_int_equal(fp_fence_check_all(NULL), 1);
		expect(FP_KIND_USE_AFTER_FREE, data, target);
		break;
	case 3:
		release(block);
		fp_free(data, FP_FAMILY_MALLOC, FP_CALLER());
		expect(FP_KIND_DOUBLE_FREE, data, data);
		break;
	default:
		fp_free(data + 1, FP_FAMILY_MALLOC, FP_CALLER());
		expect(FP_KIND_INVALID_FREE, data, data + 1);
	}
}

static void assert_usage_matches(void)
{
	struct fp_usage usage;
	size_t count = 0;
	size_t bytes = 0;

	for (size_t i = 0; i < BLOCKS; i++) {
		count += blocks[i].data != NULL;
		bytes += blocks[i].size;
	}
	fp_heap_usage(&usage);
	assert_int_equal(usage.live_blocks, count);
	assert_int_equal(usage.live_bytes, bytes);
	assert_true(usage.peak_bytes >= bytes);
	assert_true(usage.free_bytes <= usage.heap_bytes);
}

static const struct configuration {
	const char *name;
	enum fp_guard_mode guard;
	uint64_t quarantine;
	guint32 seed;
} configurations[] = {
	{ "default guards", FP_GUARD_AUTO, FP_MIB, 1 },
	{ "no guards", FP_GUARD_NONE, FP_MIB, 2 },
	{ "a short quarantine", FP_GUARD_NONE, 4096, 3 },
};

static void matches_the_model(void **state)
{
	const struct configuration *configuration = *state;

	fp_options_load();
	fp_options.guard = configuration->guard;
	fp_options.quarantine = configuration->quarantine;
	dice = keep_for_case(g_rand_new_with_seed(configuration->seed),
			     (GDestroyNotify)g_rand_free);
	for (size_t step = 1; step <= STEPS; step++) {
		struct model *block = &blocks[below(BLOCKS)];

		if (!block->data)
			allocate(block);
		else if (below(40) == 0)
			abuse(block);
		else if (below(3) == 0)
			resize(block);
		else
			release(block);
		if (step % (STEPS / 4) == 0) {
			assert_usage_matches();
			fp_heap_release_memory(0);
		}
		if (step % 1000 == 0) {
			assert_true(fp_heap_is_valid());
			assert_true(fp_cache_is_valid(&fp_self->cache));
		}
		assert_int_equal(findings, 0);
	}
	for (size_t i = 0; i < BLOCKS; i++)
		if (blocks[i].data)
			release(&blocks[i]);
	assert_int_equal(fp_fence_check_all(NULL), 0);
}

static void each_size_takes_the_smallest_slot_that_fits(void **state)
{
	(void)state;
	for (size_t size = 0; size <= FP_SLAB_SIZE; size++) {
		unsigned size_class = fp_class_of(size);

		assert_true(fp_class_slot(size_class) >= size + FP_OVERHEAD);
		assert_true(!size_class || fp_class_slot(size_class - 1) < size + FP_OVERHEAD);
	}
	assert_int_equal(fp_class_of(FP_SLAB_SIZE), FP_CLASSES - 1);
	assert_int_equal(fp_class_of(FP_SLAB_SIZE + 1), FP_CLASSES);
}

static void *allocate_unguarded(size_t size)
{
	for (;;) {
		void *data = fp_malloc(size, FP_FAMILY_MALLOC, FP_CALLER());
		if (!fp_span_at((uintptr_t)data)->guarded)
			return data;
		fp_free(data, FP_FAMILY_MALLOC, FP_CALLER());
	}
}

static void a_freed_block_waits_out_the_quarantine(void **state)
{
	enum { SIZE = 100 };
	size_t freed = 0;

	(void)state;
	fp_options.quarantine = FP_MIB;
	fp_heap_release_memory(0);

	void *first = allocate_unguarded(SIZE);
	void *data = first;
	do {
		fp_free(data, FP_FAMILY_MALLOC, FP_CALLER());
		freed += fp_class_slot(fp_class_of(SIZE));
		data = allocate_unguarded(SIZE);
	} while (data != first && freed < 8 * FP_MIB);
	assert_in_range(freed, FP_MIB, 4 * FP_MIB);
	fp_free(data, FP_FAMILY_MALLOC, FP_CALLER());
}

static void a_write_through_several_slots_is_one_finding(void **state)
{
	enum { SIZE = 200, ROW = 4 };
	size_t slot_size = fp_class_slot(fp_class_of(SIZE));
	uint8_t *row[ROW];

	(void)state;
	for (size_t count = 0; count < ROW;) {
		row[count] = allocate_unguarded(SIZE);
		count = count && row[count] != row[count - 1] + slot_size ? 0 : count + 1;
	}

	memset(row[0], 1, 2 * slot_size + SIZE / 2);
	fp_free(row[2], FP_FAMILY_MALLOC, FP_CALLER());
	expect(FP_KIND_OVERFLOW, row[0], row[0] + SIZE);

	memset(row[1] - FP_HEADER_SIZE - 1, 1, FP_HEADER_SIZE + 1);
	fp_free(row[0], FP_FAMILY_MALLOC, FP_CALLER());
	expect(FP_KIND_UNDERFLOW, row[1], row[1] - FP_HEADER_SIZE - 1);
	assert_int_equal(fp_fence_check_all(NULL), 0);
}

static void validators_notice_broken_invariants(void **state)
{
	enum { SIZE = 100 };
	void *data = allocate_unguarded(SIZE);
	struct fp_run *run = fp_run_of(fp_span_at((uintptr_t)data));
	struct fp_bin *bin = &fp_self->cache.bins[fp_class_of(SIZE)];

	(void)state;
	run->end += FP_UNIT;
	assert_false(fp_heap_is_valid());
	run->end -= FP_UNIT;
	assert_true(fp_heap_is_valid());

	fp_free(data, FP_FAMILY_MALLOC, FP_CALLER());
	fp_bin_at(bin, bin->tail - 1)->record->state = FP_STATE_LIVE;
	assert_false(fp_cache_is_valid(&fp_self->cache));
	fp_bin_at(bin, bin->tail - 1)->record->state = FP_STATE_FREED;
	assert_true(fp_cache_is_valid(&fp_self->cache));
}

static void ranges_match_a_bitmap(void **state)
{
	enum { SPACE = 64 };
	struct fp_range table[SPACE];
	struct fp_ranges set = { table, 0, SPACE };
	bool member[SPACE + 1] = { false };

	(void)state;
	dice = keep_for_case(g_rand_new_with_seed(4), (GDestroyNotify)g_rand_free);
	for (int step = 0; step < 5000; step++) {
		struct fp_range range = { .start = below(SPACE) };
		bool was = member[range.start];

		range.end = range.start;
		do
			member[range.end++] = !was;
		while (range.end < SPACE && member[range.end] == was && below(4));
		(was ? fp_ranges_remove : fp_ranges_add)(&set, range);

		for (uintptr_t address = 0; address < SPACE; address++) {
			size_t i = fp_ranges_find(&set, address);
			assert_int_equal(i < set.count && table[i].start <= address,
					 member[address]);
			assert_true(i == set.count || !member[table[i].end]);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		harness_test(each_size_takes_the_smallest_slot_that_fits),
		harness_test(a_freed_block_waits_out_the_quarantine),
		harness_test(a_write_through_several_slots_is_one_finding),
		harness_test(validators_notice_broken_invariants),
		harness_test(ranges_match_a_bitmap),
	};
	int failed = RUN_TABLE(configurations, matches_the_model);

	return failed + cmocka_run_group_tests(tests, NULL, NULL);
}
