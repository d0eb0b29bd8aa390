#include "lib/base/ranges.h"

#include <string.h>

size_t fp_ranges_find(const struct fp_ranges *set, uintptr_t address)
{
	size_t low = 0;
	size_t high = set->count;

	while (low < high) {
		size_t middle = (low + high) / 2;
		if (set->table[middle].end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static void insert(struct fp_ranges *set, size_t index, struct fp_range range)
{
	struct fp_range *place = set->table + index;

	if (range.start == range.end)
		return;
	FP_ASSERT(set->count < set->capacity);
	memmove(place + 1, place, (set->count++ - index) * sizeof(*place));
	*place = range;
}

static struct fp_range extract(struct fp_ranges *set, size_t index)
{
	struct fp_range *place = set->table + index;
	struct fp_range range = *place;

	memmove(place, place + 1, (--set->count - index) * sizeof(*place));
	return range;
}

void fp_ranges_add(struct fp_ranges *set, struct fp_range range)
{
	size_t index = fp_ranges_find(set, range.start);

	if (index < set->count && set->table[index].start == range.end)
		range.end = extract(set, index).end;
	if (index > 0 && set->table[index - 1].end == range.start)
		range.start = extract(set, --index).start;
	insert(set, index, range);
}

void fp_ranges_remove(struct fp_ranges *set, struct fp_range range)
{
	size_t index = fp_ranges_find(set, range.start);
	struct fp_range whole = extract(set, index);

	insert(set, index, (struct fp_range){ range.end, whole.end });
	insert(set, index, (struct fp_range){ whole.start, range.start });
}
