/* interrupted.h - the state of code that a signal has interrupted. */
#ifndef FP_ARCH_INTERRUPTED_H
#define FP_ARCH_INTERRUPTED_H

#include "lib/arch/x86_64/registers.h"
#include "lib/base/ranges.h"

#include <ucontext.h>

#define FP_NO_CALL (-1)

/* Where the context holds the general registers, and the vector registers. */
struct fp_range fp_interrupted_registers(const ucontext_t *context);
struct fp_range fp_interrupted_vectors(const ucontext_t *context);

/* Was it waiting in a system call, or just back from one? */
bool fp_interrupted_in_call(const ucontext_t *context);
/* It was in a call. That call's six arguments, sp and pc, folded in this order by fp_hash_mix(). */
uint64_t fp_interrupted_call_state(const ucontext_t *context);
/* It was in a call. Was that cut short, with no result? */
bool fp_interrupted_unfinished(const ucontext_t *context);
/* It was in a call. The call's number if the code loads it as a constant or it came through our
 * syscall(), or else FP_NO_CALL. fp_peek() must work. */
int fp_interrupted_loaded_call(const ucontext_t *context);
/* The same if the frame with these registers has pushed a constant as its seventh argument. */
int fp_interrupted_pushed_call(uintptr_t pc, uintptr_t sp);
/* Is that call a wait for input, output, time or a child? */
bool fp_interrupted_in_wait(const ucontext_t *context, int number);
/* The buffer that the call waits to fill, or an empty range. */
struct fp_range fp_interrupted_input(const ucontext_t *context, int number);
/* If the frame with these registers is the one that a signal handler returns to: what the signal
 * interrupted. Otherwise NULL. fp_peek() must work. */
const ucontext_t *fp_interrupted_context_at(uintptr_t pc, uintptr_t sp);
/* Had it just sent a signal? fp_peek() must work. */
bool fp_interrupted_in_kill(const ucontext_t *context);

/* A handler makes poll, sleep and their kin fail with EINTR, whatever its flags. This has such a
 * call made again on return from the handler, unless the program has a signal of its own waiting.
 * The call's time-out may start afresh, so calls that have one are left to fail unless timed. */
void fp_interrupted_retry(ucontext_t *context, int number, bool timed);

/* The return address at the top of every stack that makecontext() prepares. */
uintptr_t fp_coroutine_return_address(void);

#endif
