/* leak.h - find the blocks that the program can no longer reach. */
#ifndef FP_LEAK_H
#define FP_LEAK_H

#include "lib/record/record.h"

struct fp_scan_request {
	/* Where the program's part of this thread's stack starts, and the callee-saved registers
	 * that it had there. Deeper frames are dead or ours, and their stale pointers would hide
	 * leaks. */
	uintptr_t sp;
	const uintptr_t *registers;
	size_t register_count;
	uint64_t since; /* judge only blocks from this request number on */
};

/* Stops the other threads, classes every block, lets them go on and records the findings. A block
 * is recorded as lost once, but counts in the totals of every scan. */
struct fp_scan_totals fp_leak_scan(const struct fp_scan_request *request);

/* How the process is ending, which decides where its live stack starts. */
enum fp_ending {
	FP_ENDING_EXIT,	  /* from an exit or quick_exit handler: at that function's caller */
	FP_ENDING_DIRECT, /* from the _exit entry point: at its caller */
	FP_ENDING_SIGNAL  /* from the handler of a fatal signal: at the interrupted code */
};

/* The last checks: fp_heap_check(), the scan and fp_record_scan(). Only the first call in a
 * process does them; another thread's call waits for it. context is for FP_ENDING_SIGNAL. */
void fp_leak_finish(enum fp_ending ending, const ucontext_t *context);

/* Call once at start-up, and in a forked child: prepares --leak-origins and snapshots. */
void fp_leak_start(void);

#endif
