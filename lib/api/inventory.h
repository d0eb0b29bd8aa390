/* inventory.h - a list of the blocks that are live, to work through with no lock held. */
#ifndef FP_API_INVENTORY_H
#define FP_API_INVENTORY_H

#include "lib/container/vector.h"
#include "lib/heap/block.h"

struct fp_inventory_entry {
	uintptr_t data;
	size_t size;
	struct fp_block_record record; /* a copy */
};

struct fp_inventory {
	/* What to list. */
	uint64_t since;				   /* from this request number on */
	uint32_t thread;			   /* if not 0, only this thread's */
	bool with_objects;			   /* pool objects too */
	size_t limit;				   /* if not 0, no more than this */
	FP_VECTOR(struct fp_inventory_entry) list; /* the result, in no order */
};

/* Other threads run on. */
void fp_inventory_take(struct fp_inventory *inventory);
void fp_inventory_drop(struct fp_inventory *inventory);

/* Gives the type FP_TYPE_RUNTIME to the entries that are the runtime's own: see runtime.h. The
 * blocks keep theirs, since the runtime may yet hand one over. */
void fp_inventory_find_runtime(struct fp_inventory *inventory);

/* Visits the heap blocks, newest first, leaving out any that has been freed by its turn. */
typedef void fp_inventory_visitor(const struct fp_inventory_entry *entry, void *context);
void fp_inventory_each(const struct fp_inventory *inventory, fp_inventory_visitor *visit,
		       void *context);

#endif
