/* objects.h - the live objects of annotated pools, as the leak scan sees them. */
#ifndef FP_API_OBJECTS_H
#define FP_API_OBJECTS_H

#include "lib/heap/block.h"

/* It lies in a heap block (whose record then has the pool bit), a mapping or static data. */
struct fp_object {
	uintptr_t data;
	size_t size;
	/* Outlives the list. request, state, type, reported, mark and alloc_stack are as a block's.
	 */
	struct fp_block_record *record;
};

/* In order of address, and disjoint: an object that holds another pool's objects is left out. */
struct fp_objects {
	struct fp_object *items;
	size_t count;
	size_t mapped; /* bytes behind items */
};

/* The caller holds fp_api_lock() from before the first call until it is done with the records.
 * Listing maps memory, and fails without it; with no pools it does nothing. */
bool fp_objects_list(struct fp_objects *objects);
void fp_objects_drop(struct fp_objects *objects);

/* The object that holds address (an empty one holds its own), or NULL. O(log count). */
const struct fp_object *fp_objects_at(const struct fp_objects *objects, uintptr_t address);
/* The index of the first object that ends after address, or count. */
size_t fp_objects_from(const struct fp_objects *objects, uintptr_t address);

#endif
