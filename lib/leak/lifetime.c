/* What the leak scan does as a process starts and ends. */
#include "lib/arch/x86_64/kernel_action.h"
#include "lib/control/limit/space.h"
#include "lib/detect/fence/check.h"
#include "lib/heap/usage.h"
#include "lib/leak/origins.h"
#include "lib/leak/scan.h"
#include "lib/leak/snapshot.h"
#include "lib/leak/threads.h"
#include "lib/options/options.h"
#include "lib/os/lock.h"
#include "lib/os/scratch.h"
#include "lib/os/signals.h"
#include "lib/record/session.h"
#include "lib/stack/location.h"

#include <errno.h>
#include <sys/single_threaded.h>

/* Between an exit handler and the caller of exit(): __run_exit_handlers() and exit() itself. */
enum { EXIT_FRAMES = 2 };

static struct {
	int pid; /* a vfork child shares this memory, and has another */
	struct fp_lock lock;
	bool finished, outlived;
	atomic_bool has_threads;
} process;

void fp_leak_start(void)
{
	if (process.pid)
		fp_roots_forked();
	else if (fp_options.leak_origins)
		fp_origins_start();
	process = (__typeof__(process)){ .pid = getpid() };
	fp_snapshot_start();
}

void fp_leak_thread_created(void)
{
	if (process.pid && !process.has_threads && !atomic_exchange(&process.has_threads, true))
		fp_threads_take_signal();
}

/* Other threads might need the signal meanwhile, to change user or to scan. */
static bool may_ignore_requests(void)
{
	return process.pid && __libc_single_threaded;
}

/* A handler does not survive exec, but being ignored does. posix_spawn() leaves it so too. */
void fp_leak_before_exec(void)
{
	if (may_ignore_requests())
		fp_kernel_action_ignore(FP_SIGNAL_SETXID);
}

void fp_leak_after_exec(void)
{
	if (may_ignore_requests())
		fp_threads_take_signal();
}

static FP_NOINLINE void record_totals(const struct fp_scan_totals *totals)
{
	struct fp_usage *usage = fp_scratch_alloc(sizeof(*usage));

	if (usage) {
		fp_heap_usage(usage);
		fp_record_scan(totals, usage);
	}
	fp_scratch_free(usage, sizeof(*usage));
}

/* Shells fork by the thousand, and each child would trace its parent's whole heap, to find leaks
 * that are not even listed. */
static bool is_worth_scanning(void)
{
	return !(fp_session.start.flags & FP_START_FORKED) || fp_session_is_users() ||
	       fp_location_saw_user || fp_options.system_leaks;
}

static void check_all(enum fp_ending ending, const ucontext_t *context)
{
	struct fp_scan_state scan = { .totals.scan = FP_SCAN_NONE };

	/* The scan first: checking leaves the addresses of blocks on a stack that may be a root. */
	for (bool retry = false; is_worth_scanning(); retry = true) {
		scan = (struct fp_scan_state){ .context = context,
					       .only_counts = ending == FP_ENDING_CRASH,
					       .frames_out =
						       ending == FP_ENDING_EXIT ? EXIT_FRAMES : 0,
					       .last = true };
		fp_scan_run(&scan);
		if (!scan.failed || retry)
			break;
		fp_space_release();
	}
	fp_fence_check_all(NULL);
	record_totals(&scan.totals);
}

void fp_leak_finish(enum fp_ending ending, const ucontext_t *context)
{
	if (fp_lock_any_held() || getpid() != process.pid)
		return;

	int saved = errno;
	uint64_t mask = fp_signals_hold();

	fp_lock_acquire(&process.lock, FP_RANK_FINISH);
	/* The command asks until it sees the result. */
	bool *done = ending == FP_ENDING_OUTLIVED ? &process.outlived : &process.finished;
	if (!process.finished && !*done) {
		*done = true;
		check_all(ending, context);
	}
	fp_lock_release(&process.lock);
	fp_signals_restore(mask);
	errno = saved;
}
