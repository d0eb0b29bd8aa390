#include "lib/os/lock.h"

#include "lib/arch/x86_64/order.h"
#include "lib/os/defer.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { UNLOCKED, LOCKED, CONTENDED };
enum { SPINS = 400 }; /* about as long as the locks are usually held */

static _Thread_local volatile unsigned held;

static void futex(struct fp_lock *lock, int operation, unsigned value)
{
	int saved = errno;

	syscall(SYS_futex, &lock->word, operation, value, NULL, NULL, 0);
	errno = saved;
}

static bool try_acquire(struct fp_lock *lock)
{
	unsigned expected = UNLOCKED;

	return atomic_load_explicit(&lock->word, memory_order_relaxed) == UNLOCKED &&
	       atomic_compare_exchange_strong(&lock->word, &expected, LOCKED);
}

static void take(struct fp_lock *lock)
{
	for (int spin = 0; spin < SPINS; spin++) {
		if (try_acquire(lock))
			return;
		FP_SPIN_PAUSE();
	}
	while (atomic_exchange(&lock->word, CONTENDED) != UNLOCKED)
		futex(lock, FUTEX_WAIT_PRIVATE, CONTENDED);
}

#ifdef FP_DEBUG
static _Thread_local unsigned held_of_rank[FP_RANK_COUNT];
#endif

/* A lone thread leaves the lock unwritten, or each fork would have its page copied twice. Only
 * under the outermost locks can the program's own code run, and start another thread. */
static bool is_needed(enum fp_rank rank)
{
	return !__libc_single_threaded || rank <= FP_RANK_API;
}

void fp_lock_acquire(struct fp_lock *lock, enum fp_rank rank)
{
	held++;
#ifdef FP_DEBUG
	for (unsigned later = rank + (rank == FP_RANK_SLAB); later < FP_RANK_COUNT; later++)
		FP_ASSERT(!held_of_rank[later]);
	held_of_rank[rank]++;
#endif
	if (is_needed(rank))
		take(lock);
#ifdef FP_DEBUG
	lock->rank = rank;
#endif
}

void fp_lock_release(struct fp_lock *lock)
{
#ifdef FP_DEBUG
	held_of_rank[lock->rank]--;
#endif
	if (atomic_load_explicit(&lock->word, memory_order_relaxed) != UNLOCKED &&
	    atomic_exchange(&lock->word, UNLOCKED) == CONTENDED)
		futex(lock, FUTEX_WAKE_PRIVATE, 1);
	held--;
	if (FP_UNLIKELY(fp_defer.waiting))
		fp_defer_deliver(NULL);
}

bool fp_lock_any_held(void)
{
	return held != 0;
}
