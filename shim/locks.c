/* locks.c - entry points of locks, conditions, barriers and semaphores.
 *
 * A call on an object that is freed, or too small, is left out and succeeds, as it usually does
 * natively. The functions that glibc implements without touching their object are not here.
 */
#include "shim/checked.h"

#include "lib/detect/call/object.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#define IS_PLAIN(object) fp_lock_object_is_plain(object, sizeof((object)[0]))
#define CAN(verb, object) fp_call_##verb##_lock(&call, object, sizeof((object)[0]))

#define ON_LOCK(verb, name, parameters, arguments)                            \
	FP_CHECKED_UNLESS(int, name, parameters, arguments, IS_PLAIN(object), \
			  if (!CAN(verb, object)) return 0)
#define USES(name, type) ON_LOCK(uses, name, (type * object), (object))
#define USES_UNTIL(name, type) \
	ON_LOCK(uses, name, (type * object, const struct timespec *until), (object, until))
#define USES_BY_CLOCK(name, type)                                                           \
	ON_LOCK(uses, name, (type * object, clockid_t clock, const struct timespec *until), \
		(object, clock, until))
#define MAKES(name, type, how_type) \
	ON_LOCK(makes, name, (type * object, how_type how), (object, how))

MAKES(pthread_mutex_init, pthread_mutex_t, const pthread_mutexattr_t *)
USES(pthread_mutex_destroy, pthread_mutex_t)
USES(pthread_mutex_lock, pthread_mutex_t)
USES(pthread_mutex_trylock, pthread_mutex_t)
USES(pthread_mutex_unlock, pthread_mutex_t)
USES_UNTIL(pthread_mutex_timedlock, pthread_mutex_t)
USES_BY_CLOCK(pthread_mutex_clocklock, pthread_mutex_t)

#define READ_WRITE_LOCK(mode)                                          \
	USES(pthread_rwlock_##mode##lock, pthread_rwlock_t)            \
	USES(pthread_rwlock_try##mode##lock, pthread_rwlock_t)         \
	USES_UNTIL(pthread_rwlock_timed##mode##lock, pthread_rwlock_t) \
	USES_BY_CLOCK(pthread_rwlock_clock##mode##lock, pthread_rwlock_t)

MAKES(pthread_rwlock_init, pthread_rwlock_t, const pthread_rwlockattr_t *)
READ_WRITE_LOCK(rd)
READ_WRITE_LOCK(wr)
USES(pthread_rwlock_unlock, pthread_rwlock_t)

MAKES(pthread_spin_init, pthread_spinlock_t, int)
USES(pthread_spin_lock, pthread_spinlock_t)
USES(pthread_spin_trylock, pthread_spinlock_t)
ON_LOCK(makes, pthread_spin_unlock, (pthread_spinlock_t * object), (object))

ON_LOCK(makes, pthread_barrier_init,
	(pthread_barrier_t * object, const pthread_barrierattr_t *how, unsigned count),
	(object, how, count))
USES(pthread_barrier_destroy, pthread_barrier_t)
USES(pthread_barrier_wait, pthread_barrier_t)

ON_LOCK(makes, sem_init, (sem_t * object, int shared, unsigned count), (object, shared, count))
USES(sem_post, sem_t)
USES(sem_trywait, sem_t)
USES(sem_wait, sem_t)
USES_UNTIL(sem_timedwait, sem_t)
USES_BY_CLOCK(sem_clockwait, sem_t)

MAKES(mtx_init, mtx_t, int)
USES(mtx_lock, mtx_t)
USES(mtx_trylock, mtx_t)
USES(mtx_unlock, mtx_t)
USES_UNTIL(mtx_timedlock, mtx_t)

MAKES(pthread_cond_init, pthread_cond_t, const pthread_condattr_t *)
USES(pthread_cond_broadcast, pthread_cond_t)
USES(pthread_cond_destroy, pthread_cond_t)
USES(pthread_cond_signal, pthread_cond_t)
ON_LOCK(makes, cnd_init, (cnd_t * object), (object))
USES(cnd_broadcast, cnd_t)
USES(cnd_signal, cnd_t)

/* In place of a wait that is left out: a spurious wake-up, after others have had their turn. */
static int wake_spuriously(void *mutex)
{
	const struct timespec pause = { .tv_nsec = 1000L * 1000 };
	bool held = sizeof(pthread_mutex_t) <= fp_access_room(mutex) &&
		    FP_LIBC(pthread_mutex_unlock)(mutex) == 0;

	syscall(SYS_nanosleep, &pause, NULL);
	return held ? FP_LIBC(pthread_mutex_lock)(mutex) : 0;
}

#define WAITS(name, parameters, arguments)                                             \
	FP_CHECKED_UNLESS(                                                             \
		int, name, parameters, arguments, IS_PLAIN(object) && IS_PLAIN(mutex), \
		if (!CAN(uses, object) || !CAN(uses, mutex)) return wake_spuriously(mutex))

WAITS(pthread_cond_wait, (pthread_cond_t * object, pthread_mutex_t *mutex), (object, mutex))
WAITS(pthread_cond_timedwait,
      (pthread_cond_t * object, pthread_mutex_t *mutex, const struct timespec *until),
      (object, mutex, until))
WAITS(pthread_cond_clockwait,
      (pthread_cond_t * object, pthread_mutex_t *mutex, clockid_t clock,
       const struct timespec *until),
      (object, mutex, clock, until))
WAITS(cnd_wait, (cnd_t * object, mtx_t *mutex), (object, mutex))
WAITS(cnd_timedwait, (cnd_t * object, mtx_t *mutex, const struct timespec *until),
      (object, mutex, until))
