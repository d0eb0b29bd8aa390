#include "lib/process/ending.h"

#include "lib/options/options.h"
#include "lib/os/lock.h"
#include "lib/os/signals.h"
#include "lib/process/alone.h"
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

static int conclude(int status)
{
	fp_session_end(status);
	if (!fp_session.alone)
		return KEEP_STATUS;

	enum fp_answer answer = fp_alone_has_report() ? fp_alone_report() : FP_ANSWER_CLEAN;
	fp_session_close();
	return status_for(fp_session.failed ? FP_ANSWER_FINDINGS : answer);
}

static int conclude_once(int status)
{
	uint64_t mask = fp_signals_hold();
	int self = gettid();

	if (atomic_compare_exchange_strong(&ending.thread, &(int){ 0 }, self)) {
		ending.status = KEEP_STATUS;
		ending.status = conclude(status);
		ending.done = true;
	}
	while (!ending.done && ending.thread != self)
		syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = PAUSE_NS }, NULL);
	fp_signals_restore(mask);
	return ending.status;
}

int fp_ending_conclude(int status, bool flush)
{
	int pid = getpid();

	/* A child of vfork or of a raw clone: only what it found itself is its affair. */
	if (pid != fp_session.start.pid)
		return fp_session.alone && fp_session.last_finder == pid
			       ? status_for(fp_alone_report())
			       : KEEP_STATUS;
	/* A signal handler has interrupted us, and a report could deadlock. */
	if (fp_lock_any_held())
		return fp_session.alone && fp_session.gating ? status_for(FP_ANSWER_FINDINGS)
							     : KEEP_STATUS;
	/* What exit() does next. Unlike fflush(), it does not wait for other threads' locks. */
	if (flush && fp_session.alone && (fp_session.failed || fp_alone_has_report()))
		fcloseall();
	return conclude_once(status);
}

bool fp_ending_before_exec(void)
{
	if (!fp_session.alone || !(fp_session.listed || fp_session.failed) ||
	    getpid() != fp_session.start.pid)
		return false;
	if (fp_session.listed && !fp_lock_any_held()) {
		fp_session.failed |= fp_alone_report() == FP_ANSWER_FINDINGS;
		/* The exec may fail, and nothing must be reported twice. */
		fp_session_restart();
	}
	return fp_session.failed;
}

void fp_ending_halt(void)
{
	int status = (int)fp_options.error_exitcode;

	if (!fp_alone_gates())
		return;
	if (ftrylockfile(stdout) == 0) {
		fflush_unlocked(stdout);
		funlockfile(stdout);
	}
	fp_ending_conclude(status, false);
	syscall(SYS_exit_group, status);
}
