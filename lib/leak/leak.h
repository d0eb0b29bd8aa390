/* leak.h - find the blocks that the program can no longer reach. */
#ifndef FP_LEAK_H
#define FP_LEAK_H

#include "lib/heap/block.h"
#include "lib/record/record.h"

/* Stops the other threads, classes every block from request number since on, lets them go on and
 * records the findings. A block is recorded as lost once, but counts in the totals of every scan.
 * This thread's live stack starts at sp, above which the caller has stored its registers; or, with
 * sp 0, where it called into fencepost. */
struct fp_scan_totals fp_leak_scan(uint64_t since, uintptr_t sp);

/* The same of all blocks, but it records nothing. */
struct fp_scan_totals fp_leak_count(uintptr_t sp);

/* Sees each leak before it is recorded, with the threads running. Returns false to leave it out. */
typedef bool fp_leak_review(struct fp_finding *leak);
void fp_leak_set_review(fp_leak_review *reviewer);

/* How the process is ending, which decides where its live stack starts. */
enum fp_ending {
	FP_ENDING_EXIT,	   /* from an exit or quick_exit handler: at that function's caller */
	FP_ENDING_DIRECT,  /* from the _exit entry point: at its caller */
	FP_ENDING_SIGNAL,  /* from the handler of a fatal signal: at the interrupted code */
	FP_ENDING_CRASH,   /* the same, but leaks are only counted */
	FP_ENDING_OUTLIVED /* the same, at the command's request; the process runs on */
};

/* The last checks: fp_fence_check_all(), the scan and fp_record_scan(). Only the first call in a
 * process does them; another thread's call waits for it. context is a handler's, or NULL. */
void fp_leak_finish(enum fp_ending ending, const ucontext_t *context);

/* Call once at start-up, and in a forked child: prepares --leak-origins and snapshots. */
void fp_leak_start(void);
/* Call after each attempt to create a thread. */
void fp_leak_thread_created(void);
/* Bracket an exec: a request for a snapshot must not end the new program before it can listen. */
void fp_leak_before_exec(void);
void fp_leak_after_exec(void);

/* The live objects of annotated pools, which a scan treats as blocks wherever they lie. Of two that
 * overlap, the one with the higher request number counts. */
typedef void fp_pool_visitor(uintptr_t data, size_t size, struct fp_block_record *record,
			     void *context);
struct fp_pool_source {
	void (*lock)(void); /* called before fp_heap_lock() */
	void (*unlock)(void);
	void (*each)(fp_pool_visitor *visit, void *context);
};

void fp_leak_set_pools(const struct fp_pool_source *source);

#endif
