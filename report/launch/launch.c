#include "report/launch/launch.h"

#include "lib/exec/preload.h"
#include "lib/exec/program.h"
#include "lib/os/file.h"
#include "lib/record/events.h"
#include "lib/record/store.h"
#include "report/launch/debugger.h"
#include "report/launch/descendants.h"
#include "report/launch/environment.h"
#include "report/launch/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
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

struct launch {
	struct fp_launch public;
	struct fp_store store;
	struct fp_debugger debugger;
	char *link; /* to a library whose own path LD_PRELOAD cannot hold */
	int fd;	    /* of the record file, should the program delete it */
	char by_descriptor[sizeof("/proc/self/fd/2147483647")];
	double started, time_limit;
	bool temporary, background;
};

static GSList *running; /* struct launch */
static int interruption;

static double now(void)
{
	return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static bool fail(GError **error, const char *what, const char *path)
{
	g_set_error(error, FP_ERROR, 0, "cannot %s %s: %s", what, path, g_strerror(errno));
	return false;
}

static bool create_records(struct launch *launch, const char *kept, GError **error)
{
	g_autofree char *directory = g_canonicalize_filename(kept ? kept : g_get_tmp_dir(), NULL);

	launch->temporary = !kept;
	if ((kept && g_mkdir_with_parents(directory, ACCESSPERMS) != 0) ||
	    !fp_store_create(&launch->store, directory))
		return fail(error, "write records in", directory);
	launch->public.records = launch->store.path;
	launch->fd = fp_file_open(launch->store.path, O_RDONLY);
	return true;
}

/* For g_free(). */
static char *library_to_preload(struct launch *launch, GError **error)
{
	g_autofree char *library = fp_find_library(error);

	if (!library || !strpbrk(library, FP_PRELOAD_SEPARATORS))
		return g_steal_pointer(&library);

	g_autofree char *directory = g_canonicalize_filename(g_get_tmp_dir(), NULL);
	g_autofree char *unique = g_uuid_string_random();
	g_autofree char *link = g_strdup_printf(
		"%s/%s-" FP_LIBRARY_NAME,
		strpbrk(directory, FP_PRELOAD_SEPARATORS) ? "/tmp" : directory, unique);
	if (symlink(library, link) != 0) {
		fail(error, "create", link);
		return NULL;
	}
	launch->link = g_strdup(link);
	return g_steal_pointer(&link);
}

/* Returns whether the program may have the library. */
static bool announce(struct launch *launch, const struct fp_launch_request *request)
{
	struct fp_exec_target target = { request->argv[0], true, g_getenv(FP_PRELOAD_VARIABLE),
					 NULL };
	struct fp_program program;

	fp_program_inspect(&program, &target, request->options);
	if (program.obstacle)
		fp_store_append(
			&launch->store, FP_RECORD_UNCHECKED, 0, fp_put_unchecked,
			&(struct fp_unchecked_event){ 0, program.path,
						      program.excused ? NULL : program.obstacle });
	return !program.refuses_preload;
}

/* Returns only on failure. */
static void execute(const struct fp_launch_request *request, char **envp)
{
	/* A harness knows only our process id, so killing us must also end the program. */
	prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
	if (request->background)
		setpgid(0, 0);
	for (int fd = STDIN_FILENO; request->descriptors && fd <= STDERR_FILENO; fd++)
		if (dup2(request->descriptors[fd], fd) < 0)
			return;
	if (request->prepare)
		request->prepare(request->context);
	fp_cli_signals_release();
	execvpe(request->argv[0], request->argv, envp);
}

/* execvp() says EACCES for a directory on PATH that is closed, even if it lacks the program. */
static bool is_on_path(const char *name)
{
	const char *path = g_getenv("PATH");
	g_auto(GStrv) directories = g_strsplit(path ? path : "", ":", -1);

	for (char **directory = directories; *directory; directory++) {
		g_autofree char *file = g_build_filename(*directory, name, NULL);

		if (g_file_test(file, G_FILE_TEST_EXISTS))
			return true;
	}
	return false;
}

static void explain(GError **error, const char *name, int cause)
{
	bool unknown = !strchr(name, '/') && !is_on_path(name);

	g_set_error(error, FP_ERROR,
		    unknown || cause == ENOENT ? FP_EXIT_NOT_FOUND : FP_EXIT_CANNOT_RUN,
		    "cannot run %s: %s", name, unknown ? "command not found" : g_strerror(cause));
}

static bool spawn(struct launch *launch, const struct fp_launch_request *request, char **envp,
		  GError **error)
{
	const char *name = request->argv[0];
	int failure[2];
	int cause = 0;

	if (pipe2(failure, O_CLOEXEC) != 0)
		return fail(error, "start", name);

	pid_t pid = fork();
	if (pid == 0) {
		execute(request, envp);
		(void)!write(failure[1], &errno, sizeof(errno));
		raise(SIGKILL);
	}
	if (pid < 0)
		fail(error, "start", name);
	close(failure[1]);
	if (read(failure[0], &cause, sizeof(cause)) > 0) {
		waitpid(pid, NULL, 0);
		explain(error, name, cause);
	}
	close(failure[0]);
	launch->public.pid = pid;
	return pid > 0 && !cause;
}

static bool start(struct launch *launch, const struct fp_launch_request *request, GError **error)
{
	g_autofree char *library = library_to_preload(launch, error);

	if (!library || !create_records(launch, request->records, error))
		return false;

	g_auto(GStrv) envp = fp_launch_environment(
		request->options, announce(launch, request) ? library : NULL, launch->store.path);
	/* Our own mapping would count as that of a process still running, also in later children.
	 */
	fp_store_close(&launch->store);
	launch->started = now();
	return (!request->options->debug ||
		fp_debugger_start(&launch->debugger, launch->store.path, error)) &&
	       spawn(launch, request, envp, error);
}

struct fp_launch *fp_launch_start(const struct fp_launch_request *request, GError **error)
{
	struct launch *launch = g_new0(struct launch, 1);

	launch->fd = -1;
	launch->public.context = request->context;
	launch->background = request->background;
	launch->time_limit = request->time_limit;
	fp_cli_signals_hold();
	if (start(launch, request, error)) {
		running = g_slist_prepend(running, launch);
		return &launch->public;
	}
	launch->temporary = true;
	fp_launch_free(&launch->public);
	return NULL;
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
	return now() - launch->started - launch->public.seconds;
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

	double asked = now();
	for (;; pause_after_end(launch)) {
		struct fp_descendants left = fp_descendants_ask(launch->fd, launch->store.path);

		if (!left.unscanned)
			break;
		if (now() - asked > (left.at_work && !interruption ? PATIENCE_AT_WORK : PATIENCE)) {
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
	launch->public.seconds = now() - launch->started;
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
		double left = launch->started + launch->time_limit - now();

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
	double deadline = now() + seconds;
	struct launch *ended;
	siginfo_t signal;

	while (!(ended = reap()) && running && (seconds = deadline - now()) > 0) {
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

void fp_launch_free(struct fp_launch *public)
{
	struct launch *launch = (struct launch *)public;

	if (g_slist_find(running, launch)) {
		send_signal(launch, SIGKILL);
		waitpid(public->pid, NULL, 0);
		running = g_slist_remove(running, launch);
	}
	fp_debugger_finish(&launch->debugger);
	if (launch->temporary && public->records)
		unlink(launch->store.path);
	fp_file_close(launch->fd);
	if (launch->link)
		unlink(launch->link);
	g_free(launch->link);
	g_free(launch);
}

void fp_launch_inherit(struct fp_launch *public)
{
	g_slist_free(g_steal_pointer(&running));
	if (!public->ended)
		settle((struct launch *)public, W_EXITCODE(0, SIGKILL));
	fp_launch_finish_descendants(public, 0);
}
