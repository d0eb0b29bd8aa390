#include "lib/leak/scan.h"

/* The bounds point to no block themselves: they may lie on a stack that is one. */
static void widen(struct fp_range *bounds, uintptr_t start, uintptr_t end)
{
	bounds->start = bounds->end ? FP_MIN(bounds->start, start - 1) : start - 1;
	bounds->end = FP_MAX(bounds->end, end + 1);
}

static uintptr_t end_of(const struct fp_block *block)
{
	return block->data + FP_MAX(block->size, 1);
}

static void add_span(struct fp_span *span, void *context)
{
	struct fp_scan_state *scan = context;

	if (!span->slots)
		return;
	if (span->kind == FP_SPAN_SLAB)
		widen(&scan->bounds, span->first, span->first + span->slots * span->slot_size);
	else
		widen(&scan->bounds, span->data, span->data + span->size);
	FP_VECTOR_PUSH(&scan->spans, span);
}

struct listing {
	FP_VECTOR(struct fp_block) objects;
	FP_VECTOR(struct fp_pair) order;
};

static void list_object(uintptr_t data, size_t size, struct fp_block_record *record, void *context)
{
	struct listing *listing = context;

	FP_VECTOR_PUSH(&listing->order, (struct fp_pair){ data, listing->objects.count });
	FP_VECTOR_PUSH(&listing->objects, (struct fp_block){ data, size, record, NULL });
}

/* An older object under a newer one holds a nested pool, or went when its pool was reset. */
static void add_object(struct fp_scan_state *scan, const struct fp_block *object)
{
	if (scan->objects.count) {
		const struct fp_block *previous = &scan->objects.items[scan->objects.count - 1];

		if (end_of(previous) > object->data) {
			if (previous->record->request > object->record->request)
				return;
			scan->objects.count--;
		}
	}
	widen(&scan->bounds, object->data, end_of(object));
	FP_VECTOR_PUSH(&scan->objects, *object);
}

static void add_objects(struct fp_scan_state *scan, const struct fp_pool_source *source)
{
	struct listing listing = { 0 };

	source->each(list_object, &listing);
	scan->failed |= listing.objects.state.failed || listing.order.state.failed ||
			!fp_pairs_sort(listing.order.items, listing.order.count);
	for (size_t i = 0; i < listing.order.count && !scan->failed; i++)
		add_object(scan, &listing.objects.items[listing.order.items[i].value]);
	FP_VECTOR_FREE(&listing.objects);
	FP_VECTOR_FREE(&listing.order);
}

FP_INLINE void count_block(struct fp_scan_state *scan, const struct fp_block *block)
{
	scan->unreached += fp_scan_judges(scan, block->record);
}

void fp_census_take(struct fp_scan_state *scan, const struct fp_pool_source *source)
{
	fp_span_each(add_span, scan);
	if (source)
		add_objects(scan, source);
	scan->failed |= scan->spans.state.failed || scan->objects.state.failed;
	if (!scan->failed)
		fp_scan_each(scan, count_block);
}

size_t fp_census_object_from(const struct fp_scan_state *scan, uintptr_t address)
{
	size_t low = 0, high = scan->objects.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (end_of(&scan->objects.items[middle]) > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

bool fp_census_find(const struct fp_scan_state *scan, uintptr_t address, struct fp_block *block)
{
	size_t index = fp_census_object_from(scan, address);

	if (index == scan->objects.count || scan->objects.items[index].data > address)
		return fp_block_at(address, block);
	*block = scan->objects.items[index];
	return true;
}
