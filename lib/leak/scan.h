/* scan.h - the state of one leak scan, and its stages.
 *
 *   census.c    lists the spans and pool objects, and counts the blocks to judge
 *   roots.c     finds the memory and registers that the program can reach without the heap
 *   mark.c      follows pointers from there; interior.c says which are as good as the start
 *   lost.c      splits what is left into roots and what they hold
 *   groups.c    adds blocks up by class and allocation stack, and makes the findings
 *   growth.c    compares a snapshot with the one before
 *
 * All but the recording of findings runs with the other threads stopped.
 */
#ifndef FP_LEAK_SCAN_H
#define FP_LEAK_SCAN_H

#include "lib/container/vector.h"
#include "lib/finding/profile.h"
#include "lib/leak/leak.h"
#include "lib/leak/live.h"
#include "lib/procfs/touched.h"

/* What a scan keeps in a record's mark. */
enum fp_mark {
	FP_MARK_NONE,
	FP_MARK_REACHED,  /* through pointers to the start of each block on the way */
	FP_MARK_DOUBTED,  /* an interior pointer was seen, and the block has not been read */
	FP_MARK_POSSIBLE, /* no way to it is without an interior pointer */
	FP_MARK_HELD,	  /* lost, and another lost block points to it */
	FP_MARK_SEEN,	  /* the same, and passed in the search for cycles */
	FP_MARK_INDIRECT,
	FP_MARK_DEFINITE,
	FP_MARK_RUNTIME /* libc or the C++ library keeps it for itself, so it makes no finding */
};

/* What following a pointer does to the block that it points to. */
enum fp_wave {
	FP_WAVE_REACH,	  /* REACHED, or DOUBTED by an interior pointer */
	FP_WAVE_POSSIBLE, /* POSSIBLE */
	FP_WAVE_HOLD,	  /* HELD, and the wave goes no further */
	FP_WAVE_SEE,	  /* SEEN */
	FP_WAVE_CLAIM	  /* INDIRECT, and counted as held by the subject */
};

/* Where a pointer was found: the index of a step, or one of these. */
#define FP_FROM(holder) (SIZE_MAX - (holder))

/* How a block was come upon. */
struct fp_trace_step {
	struct fp_block block;
	uintptr_t pointer; /* its address */
	size_t from;
	size_t first, depth; /* the step that left the root, and how many follow it up to this */
};

struct fp_doubt {
	struct fp_block block;
	uintptr_t pointer;
	size_t from;
};

struct fp_work {
	uintptr_t start;
	size_t size, from;
};

struct fp_tally {
	FP_VECTOR(struct fp_amount) stacks; /* what is live, by stack id */
};

struct fp_leak_group {
	struct fp_leak leak;
	fp_stack_id alloc;
	uintptr_t address; /* these three are of the block that stands for the group */
	size_t size;
	uint64_t request;
	size_t first_link;
};

struct fp_stack_groups {
	uint32_t of_class[FP_LEAK_COUNT]; /* index + 1 */
};

struct fp_scan_state {
	/* The request. This thread's live stack starts at the code that a signal interrupted; or at
	 * sp; or some frames out from where it called into fencepost. */
	const ucontext_t *context;
	uintptr_t sp;
	unsigned frames_out;
	uint64_t since;
	unsigned leaks, show_leaks; /* for a snapshot, in place of those options */
	uint32_t snapshot;	    /* its number, or 0 */
	struct fp_tally *previous;  /* of the snapshot before; this one's replaces it */
	bool last;		    /* the process is ending */
	bool only_counts;	    /* no class makes findings */
	unsigned listed;	    /* the classes that make findings, as 1 << enum fp_leak_class */

	/* The census. A pool object is a block without a span. */
	FP_VECTOR(struct fp_span *) spans;
	FP_VECTOR(struct fp_block) objects; /* disjoint, in order of address */
	struct fp_range bounds;		    /* of both */
	size_t unreached;		    /* blocks to judge that are not REACHED */

	/* Marking. */
	struct fp_live live; /* of this thread */
	struct fp_range main_stack;
	struct fp_touched pages;
	enum fp_wave wave;
	FP_VECTOR(struct fp_work) work;
	size_t work_done; /* while tracing, work is a queue and this is its head */
	FP_VECTOR(struct fp_doubt) doubts;
	bool tracing; /* go breadth first, and keep the steps */
	FP_VECTOR(struct fp_trace_step) steps;
	fp_stack_id ordinary_stack; /* the latest that was found not to be the loader's */
	const struct fp_block_record *subject; /* the lost block that the wave started from */
	struct fp_amount held;		       /* by the subject */
	size_t closing_step;		       /* the first that points back to it, or SIZE_MAX */

	size_t unclaimed;		   /* blocks that were HELD, and are not yet INDIRECT */
	FP_VECTOR(struct fp_pair) tangled; /* lost blocks that no root leads to, by request */

	/* The result. */
	FP_VECTOR(struct fp_stack_groups) stacks; /* by stack id */
	FP_VECTOR(struct fp_leak_group) groups;
	FP_VECTOR(struct fp_link) links;
	struct fp_tally tally;
	struct fp_scan_totals totals;
	bool failed; /* for lack of memory */
};

/* Takes a state with only the request filled in, and leaves the totals in it. */
void fp_scan_run(struct fp_scan_state *scan);

static inline bool fp_scan_judges(const struct fp_scan_state *scan,
				  const struct fp_block_record *record)
{
	return record->request >= scan->since && record->state == FP_STATE_LIVE &&
	       record->type != FP_TYPE_IGNORE && record->type != FP_TYPE_RUNTIME;
}

static inline bool fp_record_in_use(const struct fp_block_record *record)
{
	return record->state == FP_STATE_LIVE || record->state == FP_STATE_BUSY;
}

/* Calls visit, which is best inline too, for each block and object that is in use. */
FP_INLINE void fp_scan_each(struct fp_scan_state *scan,
			    void (*visit)(struct fp_scan_state *scan, const struct fp_block *block))
{
	for (size_t i = 0; i < scan->spans.count; i++) {
		struct fp_span *span = scan->spans.items[i];

		for (size_t slot = 0; slot < span->slots; slot++) {
			if (!fp_record_in_use(&span->records[slot]))
				continue;

			struct fp_block block = fp_span_block(span, slot);
			visit(scan, &block);
		}
	}
	for (size_t i = 0; i < scan->objects.count; i++)
		visit(scan, &scan->objects.items[i]);
}

/* census.c */

/* source may be NULL. */
void fp_census_take(struct fp_scan_state *scan, const struct fp_pool_source *source);
/* The index of the first object that holds address or lies above it, or their number. */
size_t fp_census_object_from(const struct fp_scan_state *scan, uintptr_t address);
/* The object or else the block that holds address; an empty one holds its own. */
bool fp_census_find(const struct fp_scan_state *scan, uintptr_t address, struct fp_block *block);

/* roots.c */

/* Leaves each block to judge REACHED, DOUBTED or unmarked. */
void fp_roots_mark(struct fp_scan_state *scan);
/* What a root at address is part of. */
enum fp_holder fp_roots_holder(const struct fp_scan_state *scan, uintptr_t address);
/* In a forked child. */
void fp_roots_forked(void);

/* mark.c: the first three only add work. */

void fp_mark_range(struct fp_scan_state *scan, struct fp_range range, size_t from);
void fp_mark_contents(struct fp_scan_state *scan, const struct fp_block *block, size_t from);
/* As if a root pointed to its start, or into it. */
void fp_mark_block(struct fp_scan_state *scan, const struct fp_block *block, bool surely,
		   enum fp_holder holder);
void fp_mark_drain(struct fp_scan_state *scan);
/* After the last root: the blocks that are still DOUBTED, and all that they lead to. */
void fp_mark_possible(struct fp_scan_state *scan);

/* interior.c */

/* Do correct programs keep a pointer this far into such a block instead of one to its start? */
bool fp_interior_is_known(const struct fp_block *block, size_t offset);

/* lost.c */

/* Leaves each unmarked block to judge DEFINITE, and in its group, or INDIRECT. */
void fp_lost_classify(struct fp_scan_state *scan);

/* growth.c */

/* Adds a group for each stack with more live bytes than at the previous snapshot. */
void fp_growth_measure(struct fp_scan_state *scan);

/* groups.c */

/* For the subject of the wave that has just ended. */
void fp_leak_groups_add_lost(struct fp_scan_state *scan, const struct fp_block *block);
/* Takes the chains of reachable and possible blocks from the steps. */
void fp_leak_groups_add_chains(struct fp_scan_state *scan);
/* Adds every other block and the totals, and clears the marks. */
void fp_leak_groups_finish(struct fp_scan_state *scan);
/* Once the threads run again. */
void fp_leak_groups_record(struct fp_scan_state *scan);

#endif
