/* quarantine.h - the quarantine of guarded blocks, which are inaccessible while they wait.
 *
 * Closing a block gives up its pages, and the next one faults each in anew. A program that has
 * freed many large blocks is using them as buffers, so its later ones stay warm: they are only
 * hidden, and serve again when their time is over. Locking: the caller holds the guard lock.
 */
#ifndef FP_HEAP_GUARDED_QUARANTINE_H
#define FP_HEAP_GUARDED_QUARANTINE_H

#include "lib/pages/arena.h"

/* Closes the run of a block that is FREED, and takes it over. */
void fp_guard_quarantine_put(struct fp_run *run);

/* A hidden run of about this size that has waited long enough, or NULL. */
struct fp_run *fp_freed_take_warm(size_t size);

/* Gives every run back to its arena. */
void fp_guard_quarantine_flush(void);

#endif
