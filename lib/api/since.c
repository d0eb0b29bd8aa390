#include "lib/api/since.h"

#include "lib/api/inventory.h"
#include "lib/container/table.h"
#include "lib/heap/thread.h"
#include "lib/leak/leak.h"
#include "lib/malloc/malloc.h"

/* The live blocks of one allocation stack, keyed by that stack. */
struct tally {
	struct fp_row row;
	uint64_t bytes, blocks;
};

struct release {
	const struct fp_caller *caller;
	size_t freed;
};

size_t fp_since_leaks(uint64_t since, uintptr_t sp)
{
	/* Most test cases free all that they allocate, and need no scan. */
	struct fp_inventory inventory = { .since = since, .with_objects = true, .limit = 1 };

	fp_inventory_take(&inventory);
	fp_inventory_drop(&inventory);
	if (!inventory.list.count && !inventory.list.state.failed)
		return 0;

	struct fp_scan_totals totals = fp_leak_scan(since, sp);
	return totals.blocks[FP_LEAK_DEFINITE] + totals.blocks[FP_LEAK_INDIRECT];
}

static void list(const struct fp_inventory_entry *sample, const struct tally *tally,
		 fp_stack_id here)
{
	fp_record_finding(&(struct fp_finding){ .kind = FP_KIND_LEAK,
						.detected = FP_DETECTED_SCAN,
						.advisory = true,
						.block = { .address = sample->data,
							   .size = sample->size,
							   .request = sample->record.request },
						.error = here,
						.alloc = sample->record.alloc_stack,
						.leak = { .leak_class = FP_LEAK_REACHABLE,
							  .bytes = tally->bytes,
							  .blocks = tally->blocks } });
}

size_t fp_since_live(uint64_t since, const struct fp_caller *caller)
{
	struct fp_inventory inventory = { .since = since, .with_objects = true };
	struct fp_table tallies = {};
	fp_stack_id here = fp_stack_capture(caller);

	fp_inventory_take(&inventory);
	for (size_t i = 0; i < inventory.list.count; i++) {
		fp_stack_id alloc = inventory.list.items[i].record.alloc_stack;
		struct tally *tally = fp_table_find(&tallies, alloc);

		if (!tally)
			tally = fp_table_add(&tallies, alloc, sizeof(*tally));
		if (tally) {
			tally->bytes += inventory.list.items[i].size;
			tally->blocks++;
		}
	}
	for (size_t i = 0; i < inventory.list.count; i++) {
		struct tally *tally =
			fp_table_find(&tallies, inventory.list.items[i].record.alloc_stack);

		if (tally) {
			list(&inventory.list.items[i], tally, here);
			fp_table_remove(&tallies, &tally->row, sizeof(*tally));
		}
	}
	fp_table_clear(&tallies, sizeof(struct tally));
	fp_inventory_drop(&inventory);
	return inventory.list.count;
}

static void release_block(const struct fp_inventory_entry *entry, void *context)
{
	struct release *release = context;

	if (entry->record.type == FP_TYPE_RUNTIME || entry->record.type == FP_TYPE_IGNORE)
		return;
	fp_free((void *)entry->data, entry->record.family, release->caller);
	release->freed++;
}

size_t fp_since_release(uint64_t since, const struct fp_caller *caller)
{
	struct fp_inventory inventory = { .since = since, .thread = fp_thread_id() };
	struct release release = { caller, 0 };

	fp_inventory_take(&inventory);
	fp_inventory_find_runtime(&inventory);
	fp_inventory_each(&inventory, release_block, &release);
	fp_inventory_drop(&inventory);
	return release.freed;
}
