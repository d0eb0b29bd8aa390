/* wait.c - wait for launches and their descendants, pass on signals and enforce time limits. */
#include "report/launch/wait.h"

#include "lib/record/events.h"
#include "report/launch/descendants.h"
#include "report/launch/signals.h"

#include <sys/wait.h>
#include <unistd.h>

/* How long any descendant gets after the program has ended; and the user's, after an interruption.
 */
#define GRACE 0.2
#define GRACE_AFTER_SIGNAL 0.4
/* How long a process gets to answer a request for a scan: if it is idle, and if it is at work. */
#define PATIENCE 5.0
#define PATIENCE_AT_WORK 60.0
#define A_LONG_TIME 3600.0
#define SHORTEST_POLL 0.001
#define LONGEST_POLL 0.05

static GSList *running; /* struct launch */
static int interruption;

double fp_launch_now(void)
{
	return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

void fp_launch_watch(struct launch *launch)
{
	running = g_slist_prepend(running, launch);
}

static void send_signal(const struct launch *launch, int signal_number)
{
	kill(launch->background ? -launch->public.pid : launch->public.pid, signal_number);
}

static void note_interruption(int number)
{
	if (!interruption &&
	    (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT))
		interruption = number;
}

static double since_end(const struct launch *launch)
{
	return fp_launch_now() - launch->started - launch->public.seconds;
}

static void pause_after_end(const struct launch *launch)
{
	double seconds = CLAMP(since_end(launch) / 10, SHORTEST_POLL, LONGEST_POLL);
	siginfo_t signal;

	/* While another launch is under way, signals are for fp_launch_wait() to pass on. */
	if (running)
		g_usleep((gulong)(seconds * G_USEC_PER_SEC));
	else if (fp_cli_signals_next(seconds, &signal))
		note_interruption(signal.si_signo);
}

static void release_records(struct launch *launch)
{
	/* A descendant that changed its user was made the owner of the file, so take it back. */
	(void)!fchown(launch->fd, geteuid(), (gid_t)-1);
	if (access(launch->store.path, R_OK) != 0) {
		g_snprintf(launch->by_descriptor, sizeof(launch->by_descriptor), "/proc/self/fd/%d",
			   launch->fd);
		launch->public.records = launch->by_descriptor;
	}
}

bool fp_launch_await_descendants(struct fp_launch *public, double seconds)
{
	struct launch *launch = (struct launch *)public;

	fp_debugger_finish(&launch->debugger);
	for (;; pause_after_end(launch)) {
		struct fp_descendants left = fp_descendants_look(launch->fd, launch->store.path);

		if (!left.any || (!left.worth_waiting && since_end(launch) >= GRACE)) {
			release_records(launch);
			return true;
		}
		if (since_end(launch) >=
		    (interruption ? MIN(seconds, GRACE_AFTER_SIGNAL) : seconds))
			return false;
	}
}

void fp_launch_finish_descendants(struct fp_launch *public, double wait)
{
	struct launch *launch = (struct launch *)public;

	if (fp_launch_await_descendants(public, MAX(wait, GRACE)))
		return;

	double asked = fp_launch_now();
	for (;; pause_after_end(launch)) {
		struct fp_descendants left = fp_descendants_ask(launch->fd, launch->store.path);

		if (!left.unscanned)
			break;
		if (fp_launch_now() - asked >
		    (left.at_work && !interruption ? PATIENCE_AT_WORK : PATIENCE)) {
			fp_descendants_give_up(launch->fd, &launch->store);
			break;
		}
	}
	release_records(launch);
}

static void settle(struct launch *launch, int status)
{
	struct fp_end_event end = fp_end_of_child(launch->public.pid, status);

	launch->public.ended = true;
	launch->public.wait_status = status;
	launch->public.seconds = fp_launch_now() - launch->started;
	running = g_slist_remove(running, launch);
	fp_store_append(&launch->store, FP_RECORD_END, 0, fp_put_end, &end);
	fp_store_close(&launch->store);
	if (launch->background) {
		send_signal(launch, SIGKILL);
		if (!fp_launch_await_descendants(&launch->public, GRACE))
			release_records(launch);
	}
}

/* Other children are reaped too: as the first process of a container, the CLI gets every orphan. */
static struct launch *reap(void)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		for (const GSList *node = running; node; node = node->next) {
			struct launch *launch = node->data;

			if (launch->public.pid == pid) {
				settle(launch, status);
				return launch;
			}
		}
	}
	return NULL;
}

/* Kills what has run out of time, and returns the seconds until the next limit. */
static double enforce_limits(void)
{
	double soonest = A_LONG_TIME;

	for (const GSList *node = running; node; node = node->next) {
		struct launch *launch = node->data;
		double left = launch->started + launch->time_limit - fp_launch_now();

		if (launch->time_limit <= 0 || launch->public.timed_out)
			continue;
		launch->public.timed_out = left <= 0;
		if (launch->public.timed_out)
			send_signal(launch, SIGKILL);
		else
			soonest = MIN(soonest, left);
	}
	return soonest;
}

static void pass_on(const siginfo_t *signal)
{
	int number = signal->si_signo;
	/* What is typed reaches the whole foreground group; a hang-up may reach its leader only. */
	bool group_has_it = signal->si_code == SI_KERNEL && number != SIGHUP && number != SIGALRM;

	if (signal->si_pid == getpid())
		return;
	note_interruption(number);
	for (const GSList *node = running; node; node = node->next) {
		const struct launch *launch = node->data;

		if (launch->background || (!group_has_it && signal->si_pid != launch->public.pid))
			send_signal(launch, number);
	}
}

struct fp_launch *fp_launch_wait_briefly(double seconds)
{
	double deadline = fp_launch_now() + seconds;
	struct launch *ended;
	siginfo_t signal;

	while (!(ended = reap()) && running && (seconds = deadline - fp_launch_now()) > 0) {
		double next_limit = enforce_limits();

		if (fp_cli_signals_next(MIN(seconds, next_limit), &signal) &&
		    signal.si_signo != SIGCHLD) {
			pass_on(&signal);
			break;
		}
	}
	return ended ? &ended->public : NULL;
}

struct fp_launch *fp_launch_wait(void)
{
	struct fp_launch *ended = NULL;

	while (running && !ended)
		ended = fp_launch_wait_briefly(A_LONG_TIME);
	return ended;
}

int fp_launch_interruption(void)
{
	return interruption;
}

void fp_launch_abandon(struct launch *launch)
{
	if (g_slist_find(running, launch)) {
		send_signal(launch, SIGKILL);
		waitpid(launch->public.pid, NULL, 0);
		running = g_slist_remove(running, launch);
	}
}

void fp_launch_inherit(struct fp_launch *public)
{
	g_slist_free(g_steal_pointer(&running));
	if (!public->ended)
		settle((struct launch *)public, W_EXITCODE(0, SIGKILL));
	fp_launch_finish_descendants(public, 0);
}
