/* record.h - what the checked process tells the CLI, written as it happens.
 *
 * Context: any thread, inside malloc or the fault handler, before any constructor has run; never
 * under a heap lock. Nothing here calls malloc or changes errno.
 */
#ifndef FP_RECORD_H
#define FP_RECORD_H

#include "lib/finding/kind.h"
#include "lib/finding/usage.h"
#include "lib/stack/stack.h"

#define FP_DATA_SHOWN 16

/* One step on the way to a block. */
struct fp_link {
	enum fp_holder holder;
	uintptr_t address; /* of the pointer; the CLI names a global by it */
	size_t size;	   /* of a block */
	fp_stack_id alloc; /* of a block */
};

/* Blocks of one class from one allocation stack. */
struct fp_leak {
	enum fp_leak_class leak_class;
	uint64_t bytes, blocks;		  /* these blocks themselves */
	uint64_t held_bytes, held_blocks; /* indirectly lost through them */
	uint64_t cycle_blocks;		  /* length of the cycle through the first of them, or 0 */
	/* For the first of them: what holds it, root first; or the other blocks of its cycle. */
	const struct fp_link *chain;
	size_t chain_length;
	uint64_t chain_omitted; /* links left out after the first */
	fp_stack_id origin;	/* --leak-origins: where its last holder was freed */
	bool growth;  /* not lost: a snapshot saw the stack's live blocks grow by this much */
	bool runtime; /* an interpreter's own, so it counts as the system's whoever called that */
	uint32_t snapshot; /* the number of the snapshot that alone reports it, or 0 */
};

/* All zero is "absent" throughout. */
struct fp_finding {
	enum fp_kind kind;
	enum fp_detected detected;
	bool advisory;	     /* never gates */
	const char *message; /* see wording.h; the CLI words leaks itself */
	enum fp_access access;
	size_t access_size; /* bytes that were accessed, found damaged or unset; 0 at a guard page
			     */
	size_t in_bounds;   /* how many of them come before the first bad one */
	uint64_t intact;    /* of damage: bit i is set if the byte at address + i is unchanged */
	enum fp_use use;    /* of unset bytes */
	bool uncertain;	    /* they may have been written by code that we do not see */
	uintptr_t address; /* first bad byte, or the bad pointer; the CLI names it if it is a global
			    */
	struct {
		uintptr_t address; /* 0: the finding has no block */
		size_t size;	   /* its first FP_DATA_SHOWN bytes are recorded with --show-data */
		uint64_t request;
		bool guarded;
	} block;
	fp_stack_id error, alloc, free;
	const char *focus; /* the ID with which --focus catches this at the instruction */
	struct fp_leak leak;
};

/* Records a finding. One that repeats an earlier kind and stacks only raises that one's count.
 * Returns whether it was new. */
bool fp_record_finding(const struct fp_finding *finding);

/* From now on, a finding is dropped unless is_wanted says so. */
void fp_record_set_filter(bool (*is_wanted)(const struct fp_finding *finding));

/* The outcome of a leak scan, after its findings. */
struct fp_scan_totals {
	enum fp_scan scan;
	uint64_t bytes[FP_LEAK_COUNT], blocks[FP_LEAK_COUNT];
};

void fp_record_scan(const struct fp_scan_totals *totals, const struct fp_usage *usage);

/* For a process that ends without a scan. */
void fp_record_usage(const struct fp_usage *usage);

#endif
