/* since.h - what became of the blocks allocated since a request number. */
#ifndef FP_API_SINCE_H
#define FP_API_SINCE_H

#include "lib/arch/x86_64/caller.h"

/* Reports and counts the lost ones. This thread's roots are its stack from sp up. */
size_t fp_since_leaks(uint64_t since, uintptr_t sp);

/* Counts the live ones, and lists them by allocation stack in findings that do not gate. */
size_t fp_since_live(uint64_t since, const struct fp_caller *caller);

/* Frees and counts this thread's, except ignored ones and the runtime's. */
size_t fp_since_release(uint64_t since, const struct fp_caller *caller);

#endif
