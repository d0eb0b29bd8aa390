/* fork.c - give a child a heap that no other thread was changing, and records of its own. */
#include "shim/process.h"
#include "shim/shim.h"

#include "lib/api/lock.h"
#include "lib/control/failure.h"
#include "lib/glibc/handlers.h"
#include "lib/glibc/streams.h"
#include "lib/heap/heap.h"
#include "lib/leak/leak.h"
#include "lib/os/lock.h"
#include "lib/os/meta.h"
#include "lib/os/seccomp.h"
#include "lib/os/signals.h"
#include "lib/process/ending.h"
#include "lib/process/stderr.h"
#include "lib/profile/profile.h"
#include "lib/record/session.h"
#include "lib/signal/action.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>

static _Thread_local struct {
	/* False if a signal handler forks while the code that it interrupted holds a lock. The
	 * child then counts as a part of its parent. */
	bool locked;
	bool delayed;
	uint64_t mask;
} forking;

/* Refuses a second lock, as by a signal handler that forks inside popen(). */
static const pthread_mutex_t unlocked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_mutex_t delay = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

bool fp_shim_delay_fork(void)
{
	return pthread_mutex_lock(&delay) == 0;
}

void fp_shim_allow_fork(const bool *delayed)
{
	if (*delayed)
		pthread_mutex_unlock(&delay);
}

static void lock(void)
{
	forking.mask = fp_signals_hold();
	forking.locked = !fp_lock_any_held();
	if (!forking.locked)
		return;
	fp_api_lock();
	fp_heap_lock();
	fp_profile_lock();
	fp_session_enter();
	fp_session_forking();
	fp_stack_lock();
	fp_meta_lock();
}

static void unlock(bool child)
{
	if (forking.locked) {
		fp_meta_unlock();
		fp_stack_unlock();
		if (child)
			fp_session_forked();
		fp_session_leave();
		fp_profile_unlock();
		fp_heap_unlock();
		fp_api_unlock();
	}
}

static void resume_parent(void)
{
	unlock(false);
	fp_signals_restore(forking.mask);
}

static void resume_child(void)
{
	int saved = errno;

	if (fp_seccomp_is_active())
		fp_shim_note_process();
	unlock(true);
	delay = unlocked;
	fp_action_forked();
	fp_stderr_forked();
	if (forking.locked) {
		fp_heap_forked();
		fp_profile_forked();
		fp_failure_forked();
		fp_ending_start();
		if (!fp_session_is_idle())
			fp_leak_start();
	}
	fp_signals_restore(forking.mask);
	errno = saved;
}

/* After the handlers, fork() takes the lock of the streams and, from glibc 2.39 on, popen's. Their
 * holders may be waiting for malloc, so both must come before the heap's locks. popen's is private
 * to glibc: the delay stands in for it. */
static void before_fork(void)
{
	forking.delayed = fp_shim_delay_fork();
	fp_streams_lock();
	lock();
}

static void after_fork_in_parent(void)
{
	resume_parent();
	fp_streams_unlock();
	fp_shim_allow_fork(&forking.delayed);
}

static void after_fork_in_child(void)
{
	fp_streams_reset_lock();
	resume_child();
}

void fp_shim_watch_fork(void)
{
	fp_register_at_fork(before_fork, after_fork_in_parent, after_fork_in_child, NULL);
}

void fp_shim_before_fork(void)
{
	lock();
}

void fp_shim_after_fork(bool in_child)
{
	if (in_child)
		resume_child();
	else
		resume_parent();
}

FP_EXPORT pid_t _Fork(void)
{
	pid_t (*real)(void) = FP_REAL(_Fork);

	fp_shim_before_fork();

	pid_t pid = real();
	fp_shim_after_fork(pid == 0);
	return pid;
}

struct clone_start {
	int (*function)(void *);
	void *argument;
};

/* Returning would end the child without passing through _exit(). */
static int start_clone(void *pointer)
{
	const struct clone_start *start = pointer;

	resume_child();
	fp_shim_exit(start->function(start->argument));
}

FP_EXPORT int clone(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
	__typeof__(clone) *real = FP_REAL(clone);
	va_list rest;

	va_start(rest, argument);
	pid_t *parent_id = va_arg(rest, pid_t *);
	void *tls = va_arg(rest, void *);
	pid_t *child_id = va_arg(rest, pid_t *);
	va_end(rest);

	/* With CLONE_VFORK the locks would stay taken for as long as the child pleases. */
	if (!function || flags & (CLONE_VM | CLONE_SETTLS | CLONE_VFORK))
		return real(function, stack, flags, argument, parent_id, tls, child_id);

	lock();
	int pid = real(start_clone, stack, flags, &(struct clone_start){ function, argument },
		       parent_id, tls, child_id);
	resume_parent();
	return pid;
}
