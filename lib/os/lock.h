/* lock.h - a mutex that never allocates, and the order in which to take them.
 *
 * Order, outermost first: guard, size class, arena, record, stack, meta, memory. Never unwind or
 * emit a finding under a heap lock.
 */
#ifndef FP_OS_LOCK_H
#define FP_OS_LOCK_H

#include "lib/base/base.h"

#include <stdatomic.h>

struct fp_lock {
	atomic_uint word; /* zero is unlocked */
};

/* Both preserve errno. After fork, the child may release what the forking thread held. */
void fp_lock_acquire(struct fp_lock *lock);
void fp_lock_release(struct fp_lock *lock);

/* Does this thread hold or await any lock? A signal handler that sees true must take none. */
bool fp_lock_any_held(void);

#endif
