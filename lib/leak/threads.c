#include "lib/leak/threads.h"

#include "lib/arch/x86_64/interrupted.h"
#include "lib/arch/x86_64/kernel_action.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/container/map.h"
#include "lib/glibc/nptl.h"
#include "lib/heap/heap.h"
#include "lib/os/meta.h"
#include "lib/os/seccomp.h"
#include "lib/os/signals.h"
#include "lib/procfs/waiting.h"
#include "lib/translate/translate.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#define ALL_BUT_FAULTS (~FP_FAULT_SIGNALS)

enum {
	SPARE_SLOTS = 1024, /* for threads that start while the others are being stopped */
	POLL_NS = 1000000,
	PATIENCE_POLLS = 2000, /* without one more thread stopping */
};

/* On the stack of a thread that has stopped. */
struct stopped {
	struct fp_live live;
	int call;
};

/* In place of a struct stopped, for a thread that has been signalled: this bit, and
 * fp_waiting_of() it just before. */
enum { ASKED = 1 };

static struct {
	struct fp_map threads; /* by tid; a handler may read it at any later time */
	atomic_uint phase;     /* odd while threads are to wait */
	atomic_int awaited;    /* signalled, and not yet stopped */
	bool rare;
	uint64_t mask;
	void (*on_request)(uint64_t value, const ucontext_t *context);
	struct fp_kernel_action setxid, segv, bus;
} world = { .threads.concurrent = true };

static void futex(void *word, int operation, unsigned value, const struct timespec *timeout)
{
	syscall(SYS_futex, word, operation, value, timeout, NULL, 0);
}

static struct stopped *as_stopped(uint64_t value)
{
	return value & ASKED ? NULL : (struct stopped *)value;
}

const struct fp_live *fp_threads_find(int tid)
{
	const struct stopped *stopped =
		world.phase % 2 ? as_stopped(fp_map_get(&world.threads, tid)) : NULL;

	return stopped ? &stopped->live : NULL;
}

/* False if nobody waits for this thread to stop. Otherwise sets its fp_live_call(). */
static bool wait_until_resumed(const ucontext_t *context, int *call)
{
	unsigned phase = world.phase;
	if (phase % 2 == 0)
		return false;

	int tid = gettid();
	uint64_t state = fp_map_get(&world.threads, tid);
	if (!state)
		return false;

	struct stopped self = { .call = fp_waiting_call(state, context) };
	fp_live_from_context(&self.live, context);
	fp_map_set(&world.threads, tid, (uintptr_t)&self);
	if (--world.awaited <= 0)
		futex(&world.awaited, FUTEX_WAKE_PRIVATE, 1, NULL);
	while (world.phase == phase)
		futex(&world.phase, FUTEX_WAIT_PRIVATE, phase, NULL);
	*call = self.call;
	return true;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	if (info->si_code != SI_QUEUE) {
		fp_kernel_action_forward(&world.setxid, number, info, context);
		return;
	}

	int saved = errno;
	uint64_t request = (uintptr_t)info->si_value.sival_ptr;
	/* For unwinding. A system call is recognised by its code, which only the copy has. */
	bool in_copy = !fp_interrupted_in_call(context) && fp_translate_to_original(context);
	int call;

	if (request || !wait_until_resumed(context, &call)) {
		/* What follows takes locks, which a scan may hold until this thread stops. */
		fp_signals_restore(ALL_BUT_FAULTS & ~FP_SIGNAL(FP_SIGNAL_SETXID));
		if (request && world.on_request)
			world.on_request(request, context);
		call = fp_live_call(context);
	}
	fp_interrupted_retry(context, call, request || world.rare);
	if (in_copy)
		fp_translate_resume(context);
	errno = saved;
}

void fp_threads_take_signal(void)
{
	fp_kernel_action_install(FP_SIGNAL_SETXID, on_signal, ALL_BUT_FAULTS, &world.setxid);
}

void fp_threads_listen(void (*handler)(uint64_t value, const ucontext_t *context))
{
	if (world.on_request)
		return;
	world.on_request = handler;
	fp_threads_take_signal();
}

/* Another thread's fault repeats until that thread is stopped, or its own handler is back. */
static void on_fault(int number, siginfo_t *info, void *context)
{
	(void)number;
	(void)info;
	fp_peek_recover(context);
}

static void count_other(uintptr_t thread, int tid, void *count)
{
	*(size_t *)count += tid > 0 && thread != pthread_self();
}

struct round {
	int pid;
	size_t running;
};

static void ask_to_stop(uintptr_t thread, int tid, void *context)
{
	struct round *round = context;

	if (tid <= 0 || thread == pthread_self())
		return;

	uint64_t state = fp_map_get(&world.threads, tid);
	if (as_stopped(state))
		return;
	/* The map cannot grow now: our memory is locked. */
	if (!state && fp_map_has_room(&world.threads)) {
		siginfo_t info = { .si_signo = FP_SIGNAL_SETXID, .si_code = SI_QUEUE };

		fp_map_set(&world.threads, tid, ASKED | fp_waiting_of(tid));
		world.awaited++;
		syscall(SYS_rt_tgsigqueueinfo, round->pid, tid, FP_SIGNAL_SETXID, &info);
	}
	/* A child of a bare clone() or of _Fork() inherits the list, but not the threads. */
	round->running += syscall(SYS_tgkill, round->pid, tid, 0) == 0 || errno != ESRCH;
}

/* The lists change until the last thread has stopped, so go round until twice nothing moves. */
static bool stop_all(void)
{
	int pid = getpid(), quiet = 0;
	size_t fewest = SIZE_MAX;

	for (int polls = 0; polls < PATIENCE_POLLS; polls++) {
		struct round round = { .pid = pid };

		if (fp_nptl_each_thread(ask_to_stop, &round) && !round.running) {
			if (++quiet == 2)
				return true;
			continue;
		}
		quiet = 0;
		if (round.running < fewest) {
			fewest = round.running;
			polls = 0;
		}

		int awaited = world.awaited;
		if (awaited || !round.running)
			futex(&world.awaited, FUTEX_WAIT_PRIVATE, (unsigned)awaited,
			      &(struct timespec){ .tv_nsec = POLL_NS });
	}
	return false;
}

/* Where the kernel did not name a thread's call, its code must. The stopper finds that out, as
 * threads that unwound by themselves would be in the way of the next scan. */
static void find_call(uint64_t state, void *context)
{
	struct stopped *stopped = as_stopped(state);

	(void)context;
	if (stopped && stopped->call == FP_NO_CALL)
		stopped->call = fp_live_call(stopped->live.context);
}

static bool stop_others(bool rare)
{
	size_t others = 0;

	if (fp_nptl_each_thread(count_other, &others) && !others)
		return true;
	if (!FP_SECCOMP_ALLOWS(SYS_rt_sigreturn) ||
	    !FP_SECCOMP_ALLOWS(SYS_rt_sigaction, FP_SIGNAL_SETXID) ||
	    !FP_SECCOMP_ALLOWS(SYS_rt_tgsigqueueinfo, getpid(), gettid(), FP_SIGNAL_SETXID))
		return false;
	fp_map_clear(&world.threads);
	if (!fp_map_reserve(&world.threads, others + SPARE_SLOTS))
		return false;

	fp_threads_take_signal();
	world.rare = rare;
	world.awaited = 0;
	world.phase++;

	fp_stack_lock();
	fp_meta_lock();
	bool stopped = stop_all();
	fp_meta_unlock();
	fp_map_each(&world.threads, find_call, NULL);
	fp_stack_unlock();
	return stopped;
}

bool fp_threads_stop(bool rare)
{
	uint64_t mask = fp_signals_hold();

	fp_heap_lock();
	world.mask = mask;
	/* A handler that ends the process has its own signal blocked. */
	fp_signals_restore(ALL_BUT_FAULTS);
	fp_kernel_action_install(SIGSEGV, on_fault, 0, &world.segv);
	fp_kernel_action_install(SIGBUS, on_fault, 0, &world.bus);
	return stop_others(rare);
}

void fp_threads_resume(void)
{
	uint64_t mask = world.mask;

	fp_kernel_action_restore(SIGSEGV, &world.segv);
	fp_kernel_action_restore(SIGBUS, &world.bus);
	if (world.phase % 2) {
		world.phase++;
		futex(&world.phase, FUTEX_WAKE_PRIVATE, INT_MAX, NULL);
	}
	fp_heap_unlock();
	fp_signals_restore(mask);
}
