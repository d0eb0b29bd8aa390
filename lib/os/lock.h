/* lock.h - a mutex that never allocates, and the order in which to take them.
 *
 * Never unwind or emit a finding under a heap lock.
 */
#ifndef FP_OS_LOCK_H
#define FP_OS_LOCK_H

#include "lib/base/base.h"

#include <stdatomic.h>

/* Outermost first. A thread may take only a lock of a later rank than all that it holds, but for
 * the slabs', which it takes in order of address. Builds with FP_DEBUG check that. */
enum fp_rank {
	FP_RANK_FINISH, /* the last checks of a process */
	FP_RANK_API,
	FP_RANK_THREADS,
	FP_RANK_GUARDED,
	FP_RANK_LARGE,
	FP_RANK_SLAB,
	FP_RANK_ARENA,
	FP_RANK_PROFILE,
	FP_RANK_RECORD,
	FP_RANK_STACK,
	FP_RANK_META,
	FP_RANK_MEMORY,
	FP_RANK_COUNT
};

struct fp_lock {
	atomic_uint word; /* zero is unlocked */
#ifdef FP_DEBUG
	enum fp_rank rank; /* while it is held */
#endif
};

/* Both preserve errno. After fork, the child may release what the forking thread held. */
void fp_lock_acquire(struct fp_lock *lock, enum fp_rank rank);
void fp_lock_release(struct fp_lock *lock);

/* Does this thread hold or await any lock? A signal handler that sees true must take none. */
bool fp_lock_any_held(void);

#endif
