#include "lib/process/ending.h"

#include "lib/control/debug.h"
#include "lib/detect/fence/check.h"
#include "lib/heap/usage.h"
#include "lib/leak/leak.h"
#include "lib/options/options.h"
#include "lib/os/lock.h"
#include "lib/os/signals.h"
#include "lib/process/namespace.h"
#include "lib/process/standalone.h"
#include "lib/profile/profile.h"
#include "lib/record/session.h"

#include <stdio.h>

enum { KEEP_STATUS = -1, PAUSE_NS = 1000000 };

static struct {
	atomic_int thread; /* the first to get here does the work */
	atomic_bool done;
	int status;
} ending;

void fp_ending_start(void)
{
	ending.thread = 0;
	ending.done = false;
}

static int status_for(enum fp_answer answer)
{
	if (answer == FP_ANSWER_FINDINGS && fp_options.error_exitcode)
		return (int)fp_options.error_exitcode;
	return answer == FP_ANSWER_UNCHECKED ? FP_EXIT_UNCHECKED : KEEP_STATUS;
}

/* After a crash, say, the summary still tells how many blocks were guarded. */
static void count_blocks(void)
{
	static struct fp_usage usage;

	if (fp_session.counted || fp_session_is_idle() || fp_lock_any_held())
		return;
	fp_heap_usage(&usage);
	fp_record_usage(&usage);
}

static int conclude(struct fp_end_event end)
{
	fp_namespace_settle();
	count_blocks();
	if (!fp_session_is_idle())
		fp_profile_record(0);
	fp_session_end(end);
	if (!fp_session.standalone)
		return KEEP_STATUS;

	enum fp_answer answer =
		fp_standalone_has_report() ? fp_standalone_report() : FP_ANSWER_CLEAN;
	fp_session_close();
	return status_for(fp_session.failed ? FP_ANSWER_FINDINGS : answer);
}

static int conclude_once(struct fp_end_event end)
{
	uint64_t mask = fp_signals_hold();
	int self = gettid();

	if (atomic_compare_exchange_strong(&ending.thread, &(int){ 0 }, self)) {
		ending.status = KEEP_STATUS;
		ending.status = conclude(end);
		ending.done = true;
	}
	while (!ending.done && ending.thread != self)
		syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = PAUSE_NS }, NULL);
	fp_signals_restore(mask);
	return ending.status;
}

/* A child of vfork, or of a fork without libc, has run no handlers and has no session of its own.
 */
static bool is_untracked(void)
{
	return getpid() != fp_session.start.pid;
}

/* An untracked child shares its parent's records, and reports only if it added to them. */
static bool must_report(void)
{
	return fp_session.standalone &&
	       (is_untracked() ? fp_session.last_finder == getpid()
			       : fp_session.failed || fp_standalone_has_report());
}

static int conclude_any(struct fp_end_event end)
{
	if (is_untracked())
		return must_report() ? status_for(fp_standalone_report()) : KEEP_STATUS;
	return conclude_once(end);
}

int fp_ending_conclude(struct fp_end_event end, bool flush)
{
	/* A signal handler has interrupted us, and a report could deadlock. */
	if (fp_lock_any_held())
		return must_report() && fp_session.gating ? status_for(FP_ANSWER_FINDINGS)
							  : KEEP_STATUS;
	/* What exit() does next. Unlike fflush(), it does not wait for other threads' locks. */
	if (flush && must_report())
		fcloseall();
	return conclude_any(end);
}

static FP_NOINLINE void check_before_exec(void)
{
	/* The frames of our entry point are roots here: they hold the arguments of the exec. */
	if (fp_session_is_users())
		fp_leak_scan(0, (uintptr_t)__builtin_frame_address(0));
	fp_fence_check_all(NULL);
}

bool fp_ending_before_exec(void)
{
	if (is_untracked())
		return false;
	/* A forked child mostly holds its parent's heap: checking it would slow every spawn. */
	if (!(fp_session.start.flags & (FP_START_FORKED | FP_START_SKIPPED)) && !fp_lock_any_held())
		check_before_exec();
	if (!fp_session.standalone)
		return false;
	if ((fp_session.listed || fp_session.unchecked) && !fp_lock_any_held()) {
		fp_session.failed |= fp_standalone_report() == FP_ANSWER_FINDINGS;
		/* The exec may fail, and nothing must be reported twice. */
		fp_session_restart();
	}
	return fp_session.failed;
}

static void halt(void)
{
	int status = (int)fp_options.error_exitcode;

	if (!fp_standalone_gates())
		return;
	if (ftrylockfile(stdout) == 0) {
		fflush_unlocked(stdout);
		funlockfile(stdout);
	}
	/* Whatever locks we hold, the finding has just been recorded under them. */
	conclude_any((struct fp_end_event){ .status = status, .halted = true });
	syscall(SYS_exit_group, status);
}

void fp_ending_on_error(const struct fp_finding *finding)
{
	if (fp_options.debug && fp_standalone_gates())
		fp_debug_stop(finding->error, fp_kind_names[finding->kind], finding->message);
	else if (fp_options.halt_on_error)
		halt();
	else if (fp_session.standalone && !is_untracked())
		fp_standalone_watch(finding);
}
