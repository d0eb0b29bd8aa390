/* ranges.h - a set of addresses, as sorted ranges that neither overlap nor touch.
 *
 * The owner provides the table and the locking. A change needs room for one more range.
 */
#ifndef FP_BASE_RANGES_H
#define FP_BASE_RANGES_H

#include "lib/base/base.h"

struct fp_range {
	uintptr_t start, end;
};

static inline struct fp_range fp_range_of(uintptr_t start, size_t size)
{
	return (struct fp_range){ start, start + FP_MIN(size, UINTPTR_MAX - start) };
}

static inline struct fp_range fp_range_at(const void *start, size_t size)
{
	return fp_range_of((uintptr_t)start, size);
}

static inline bool fp_range_has(struct fp_range range, uintptr_t address)
{
	return address - range.start < range.end - range.start;
}

struct fp_ranges {
	struct fp_range *table;
	size_t count, capacity;
};

/* range has no address in common with the set. */
void fp_ranges_add(struct fp_ranges *set, struct fp_range range);
/* range is wholly in the set. */
void fp_ranges_remove(struct fp_ranges *set, struct fp_range range);
/* The index of the first range that ends above address, or count. */
size_t fp_ranges_find(const struct fp_ranges *set, uintptr_t address);

#endif
