/* waiting.h - ask the kernel in which system call another thread waits.
 *
 * A signal handler cannot: by then the call's result has replaced its number.
 * Context: takes no lock and no memory. Changes errno.
 */
#ifndef FP_PROCFS_WAITING_H
#define FP_PROCFS_WAITING_H

#include "lib/arch/x86_64/interrupted.h"

/* What the thread is doing now, in one word whose lowest bit is left to the caller. */
uint64_t fp_waiting_of(int tid);

/* The number of that call, if it is the very one that context shows. Otherwise FP_NO_CALL. */
int fp_waiting_call(uint64_t waiting, const ucontext_t *context);

#endif
