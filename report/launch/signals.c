#include "report/launch/signals.h"

#include "lib/record/events.h"

#include <glib.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#define NANOSECONDS 1e9

static struct {
	bool holding;
	sigset_t held, original;
	struct sigaction child_action;
} signals;

void fp_cli_signals_hold(void)
{
	/* Job control acts on the whole process group, and faults are our own. */
	static const int left_alone[] = { SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGSEGV,
					  SIGBUS,  SIGILL,  SIGFPE,  SIGTRAP };

	if (signals.holding)
		return;
	signals.holding = true;
	sigfillset(&signals.held);
	for (size_t i = 0; i < G_N_ELEMENTS(left_alone); i++)
		sigdelset(&signals.held, left_alone[i]);
	sigprocmask(SIG_BLOCK, &signals.held, &signals.original);
	/* Were it ignored, the kernel would keep no status for us. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &signals.child_action);
}

void fp_cli_signals_release(void)
{
	sigaction(SIGCHLD, &signals.child_action, NULL);
	sigprocmask(SIG_SETMASK, &signals.original, NULL);
}

bool fp_cli_signals_next(double seconds, siginfo_t *signal)
{
	struct timespec timeout = { .tv_sec = (time_t)seconds };

	timeout.tv_nsec = (long)((seconds - (double)timeout.tv_sec) * NANOSECONDS);
	return sigtimedwait(&signals.held, signal, &timeout) > 0;
}

void fp_cli_signals_die(int signal_number)
{
	sigset_t set;

	fflush(NULL);
	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	signal(signal_number, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, signal_number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(signal_number);
	/* The first process of a container cannot kill itself. */
	_exit(FP_STATUS_SIGNAL + signal_number);
}
