/* nptl.h - glibc's own lists of threads, read as a debugger reads them.
 *
 * They need no /proc and no descriptor, name each thread's stack, and leave out the kernel's
 * workers, which take no signals. A thread is known by its pthread_t, the address of its
 * descriptor. Everything is read with fp_peek(), and no lock is taken.
 */
#ifndef FP_GLIBC_NPTL_H
#define FP_GLIBC_NPTL_H

#include "lib/os/memory.h"

/* tid is not above 0 in a thread that has ended or has yet to start. */
typedef void fp_nptl_visitor(uintptr_t thread, int tid, void *context);

/* The threads that nobody has joined. False if the lists changed on the way. */
bool fp_nptl_each_thread(fp_nptl_visitor *visit, void *context);
/* The ended threads whose stacks glibc keeps for reuse. */
void fp_nptl_each_cached(fp_nptl_visitor *visit, void *context);

/* From the bottom up: the stack, static TLS, the descriptor. Empty for the main thread. */
struct fp_range fp_nptl_stack_block(uintptr_t thread);
/* Static TLS and the descriptor, which holds the values of keys. */
struct fp_range fp_nptl_storage(uintptr_t thread);

/* Where the main thread's frames end; its arguments and environment lie above. */
uintptr_t fp_nptl_main_stack_top(void);

#endif
