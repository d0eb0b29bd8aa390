/* launch.c - start a program, with its record file and environment. wait.c sees it to its end. */
#include "lib/exec/preload.h"
#include "lib/exec/program.h"
#include "lib/os/file.h"
#include "lib/record/events.h"
#include "report/launch/environment.h"
#include "report/launch/signals.h"
#include "report/launch/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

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
	launch->started = fp_launch_now();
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
		fp_launch_watch(launch);
		return &launch->public;
	}
	launch->temporary = true;
	fp_launch_free(&launch->public);
	return NULL;
}

void fp_launch_free(struct fp_launch *public)
{
	struct launch *launch = (struct launch *)public;

	fp_launch_abandon(launch);
	fp_debugger_finish(&launch->debugger);
	if (launch->temporary && public->records)
		unlink(launch->store.path);
	fp_file_close(launch->fd);
	if (launch->link)
		unlink(launch->link);
	g_free(launch->link);
	g_free(launch);
}
