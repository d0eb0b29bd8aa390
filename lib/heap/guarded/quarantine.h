/* quarantine.h - the quarantine of guarded blocks, which are inaccessible while they wait.
 *
 * Locking: the caller holds the guard lock.
 */
#ifndef FP_HEAP_GUARDED_QUARANTINE_H
#define FP_HEAP_GUARDED_QUARANTINE_H

#include "lib/pages/arena.h"

/* Closes the run of a block that is FREED, and takes it over. */
void fp_guard_quarantine_put(struct fp_run *run);

/* Gives every run back to its arena. */
void fp_guard_quarantine_flush(void);

#endif
