#include "lib/api/inventory.h"

#include "lib/api/lock.h"
#include "lib/api/pool/pool.h"
#include "lib/api/runtime.h"
#include "lib/heap/heap.h"

void fp_inventory_drop(struct fp_inventory *inventory)
{
	FP_VECTOR_FREE(&inventory->list);
}

static bool is_closed(const struct fp_inventory *inventory)
{
	return inventory->limit && inventory->list.count == inventory->limit;
}

FP_INLINE bool is_wanted(const struct fp_inventory *inventory, const struct fp_block_record *record)
{
	return record->state == FP_STATE_LIVE && record->request >= inventory->since &&
	       (!inventory->thread || record->other == inventory->thread);
}

static void consider(uintptr_t data, size_t size, struct fp_block_record *record, void *context)
{
	struct fp_inventory *inventory = context;
	struct fp_inventory_entry entry = { data, size, *record };

	if (!is_closed(inventory) && is_wanted(inventory, &entry.record))
		FP_VECTOR_PUSH(&inventory->list, entry);
}

static void consider_span(struct fp_span *span, void *context)
{
	if (is_closed(context))
		return;
	for (size_t i = 0; i < span->slots; i++) {
		if (FP_UNLIKELY(is_wanted(context, &span->records[i]))) {
			struct fp_block block = fp_span_block(span, i);
			consider(block.data, block.size, block.record, context);
		}
	}
}

void fp_inventory_take(struct fp_inventory *inventory)
{
	if (inventory->with_objects) {
		fp_api_lock();
		fp_pool_each(consider, inventory);
		fp_api_unlock();
	}
	fp_heap_lock();
	fp_span_each(consider_span, inventory);
	fp_heap_unlock();
}

void fp_inventory_find_runtime(struct fp_inventory *inventory)
{
	struct fp_runtime runtime = { .libc = 0 };

	for (size_t i = 0; i < inventory->list.count; i++) {
		struct fp_inventory_entry *entry = &inventory->list.items[i];

		if (entry->record.type == FP_TYPE_NORMAL &&
		    fp_runtime_owns(&runtime, entry->data, entry->record.alloc_stack))
			entry->record.type = FP_TYPE_RUNTIME;
	}
	fp_runtime_drop(&runtime);
}

static bool is_current(const struct fp_inventory_entry *entry)
{
	struct fp_block block;

	return fp_block_at(entry->data, &block) && block.record->state == FP_STATE_LIVE &&
	       block.record->request == entry->record.request;
}

void fp_inventory_each(const struct fp_inventory *inventory, fp_inventory_visitor *visit,
		       void *context)
{
	FP_VECTOR(struct fp_pair) order = { 0 };

	for (size_t i = 0; i < inventory->list.count; i++)
		FP_VECTOR_PUSH(&order,
			       (struct fp_pair){ inventory->list.items[i].record.request, i });
	/* Without memory to sort in, any order is better than none. */
	(void)fp_pairs_sort(order.items, order.count);
	for (size_t i = order.count; i-- > 0;) {
		const struct fp_inventory_entry *entry =
			&inventory->list.items[order.items[i].value];

		if (is_current(entry))
			visit(entry, context);
	}
	FP_VECTOR_FREE(&order);
}
