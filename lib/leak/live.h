/* live.h - the part of a thread's stack and registers that the program may still use.
 *
 * Deeper frames are dead or ours, and their stale pointers would hide leaks.
 */
#ifndef FP_LEAK_LIVE_H
#define FP_LEAK_LIVE_H

#include "lib/os/memory.h"
#include "lib/stack/stack.h"

struct fp_live {
	uintptr_t sp;		      /* the lowest live address */
	struct fp_range signal_stack; /* empty unless sp is on the thread's alternate stack */
	uintptr_t alternate;	      /* the start of that stack, in use or not */
	const ucontext_t *context;    /* of a thread that a signal interrupted, or NULL */
	struct fp_unwound caller;     /* unless its sp is 0, its registers count and no others */
};

/* This thread as it was when it called into fencepost, or a number of frames further out. */
void fp_live_from_here(struct fp_live *live, unsigned frames_out);
/* In a signal handler; context must outlive live. */
void fp_live_from_context(struct fp_live *live, const ucontext_t *context);
/* After that, for this thread: if it was in raise() or kill(), starts at their caller. */
void fp_live_leave_kill(struct fp_live *live);

/* sp, or where the thread left off for its signal stack; 0 if that cannot be found. */
uintptr_t fp_live_ordinary_sp(const struct fp_live *live);

/* Was the thread interrupted at an arbitrary instruction, where any register may matter, and not
 * in a call to libc? */
bool fp_live_is_running(const struct fp_live *live);
/* The number of the system call that the thread was in, if its code shows it, or FP_NO_CALL. May
 * unwind, so a caller who holds any lock must hold the stack lock. */
int fp_live_call(const ucontext_t *context);
/* If it is in a signal handler that runs on the stack of the interrupted code: that code's state.
 */
bool fp_live_find_outer(const struct fp_live *live, struct fp_live *outer);
/* If it waits in a libc call that came through one of our entry points: their frames, of which the
 * program needs only the registers that *caller gets. Otherwise an empty range. */
struct fp_range fp_live_entry_frames(const struct fp_live *live, struct fp_unwound *caller);
/* The buffer that the kernel has yet to fill for it, or an empty range. */
struct fp_range fp_live_awaited_input(const struct fp_live *live);
/* Is it on a stack that makecontext() prepared? Unwinds all of it. */
bool fp_live_is_coroutine(const struct fp_live *live);

#endif
