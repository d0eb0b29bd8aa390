/* ready.h - runs of the marked arena whose one page has been opened in advance.
 *
 * Opening and faulting in pages by the batch spares each block a system call and a page fault.
 * Closing cannot wait in the same way: a freed block must be inaccessible at once.
 * Locking: the caller holds the guard lock. The calls may change errno.
 */
#ifndef FP_HEAP_GUARDED_READY_H
#define FP_HEAP_GUARDED_READY_H

#include "lib/pages/arena.h"

/* A run of one unit whose second page is open; or NULL, if batches do not pay yet or do not work.
 */
struct fp_run *fp_ready_take(void);

/* Gives the waiting runs back to the arena. */
void fp_ready_flush(void);

#endif
