/* thread.h - what the heap keeps for each thread.
 *
 * The state of a thread that ends goes, quarantine and all, to the next one that starts.
 */
#ifndef FP_HEAP_THREAD_H
#define FP_HEAP_THREAD_H

#include "lib/heap/cache.h"

struct fp_thread {
	/* Its batch of request numbers. The fast path may use those below fast_end. */
	uint64_t next_request, fast_end, batch_end;
	uint64_t live_status;		/* of its next block's record: state, type and thread id */
	int64_t live_bytes, peak_bytes; /* changes since fp_thread_settle() */
	uint64_t total_bytes;
	struct fp_cache cache;
	uint64_t skipped; /* numbers below next_request that were in no batch of its own, or void */
	uint64_t guarded_blocks;
	struct fp_profile_batch *profile; /* for lib/profile/; the heap never looks at it */
	bool temporary;
	struct fp_thread *next, *next_idle;
};

/* Never NULL. Without a state of its own, a thread sees one on which no fast path succeeds. */
extern FP_HIDDEN _Thread_local struct fp_thread *fp_self;

/* Starts the heap and gives this thread a state, if need be. NULL if memory has run out. Pair it
 * with fp_thread_leave(): a thread that is past its destructors gets one only for the call. */
struct fp_thread *fp_thread_enter(void);
void fp_thread_leave(struct fp_thread *thread);

/* The newest state. They are linked by next, and never freed. */
struct fp_thread *fp_thread_list(void);

FP_INLINE void fp_thread_count_alloc(struct fp_thread *thread, struct fp_bin *bin, size_t size)
{
	bin->requests++;
	thread->total_bytes += size;
	thread->live_bytes += (int64_t)size;
	thread->peak_bytes = FP_MAX(thread->peak_bytes, thread->live_bytes);
}

/* Adds the thread's changes to the process's live bytes, and returns their peak so far. */
uint64_t fp_thread_settle(struct fp_thread *thread);

/* Of the process, with the changes that threads have not settled. */
uint64_t fp_thread_live_bytes(void);

/* In a forked child, which counts only its own requests. */
void fp_thread_forget_totals(void);

/* Not 0. No two living threads share one. */
uint32_t fp_thread_id(void);

/* The type of the blocks that this thread allocates from now on. Returns the previous one. */
enum fp_block_type fp_thread_set_block_type(enum fp_block_type type);

void fp_thread_lock(void);
void fp_thread_unlock(void);

#endif
