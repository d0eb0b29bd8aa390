/* run.c - start a command through the shell, wait for it, and collect what it wrote. */
#include "tests/support/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT_S = 60, PIPE_CAPACITY = 1 << 20 };

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

/* The shell ends in exec, so that the command's process id and fatal signal are ours to see. */
static const char *compose_script(const struct run_spec *spec, const char *json_name)
{
	const char *env = spec->env ? format_text("export %s; ", spec->env) : "";

	if (spec->script)
		return format_text("%s%s", env, spec->script);

	const char *command =
		spec->victim ? format_text("\"$VICTIMS\"/%s", spec->victim) : spec->command;
	const char *options = format_text("%s %s", backend_option(), or_empty(spec->options));

	if (spec->mode == RUN_CLI)
		return format_text("%sexec fencepost --json=\"$SCRATCH\"/%s %s -- %s", env,
				   json_name, options, command);
	if (spec->mode == RUN_PRELOAD)
		return format_text("%sexport LD_PRELOAD=\"$LIBFENCEPOST\" "
				   "FENCEPOST_OPTIONS=\"--json=$SCRATCH/%s.%%p %s\"; exec %s",
				   env, json_name, options, command);
	return format_text("%sexec %s", env, command);
}

static char **compose_environment(void)
{
	static const char *const exported[] = { "VICTIMS",	"SRCDIR",  "BUILDDIR",
						"LIBFENCEPOST", "SCRATCH", "FENCEPOST_INCLUDE" };
	static const char *const dropped[] = { "FENCEPOST_OPTIONS", "DEBUGINFOD_URLS", "NO_COLOR",
					       "MAKEFLAGS",	    "MAKELEVEL",       "MFLAGS" };
	const char *path = format_text("%s:%s", test_path("BINDIR"), g_getenv("PATH"));
	char **env = g_environ_setenv(g_get_environ(), "PATH", path, TRUE);

	for (size_t i = 0; i < G_N_ELEMENTS(exported); i++)
		env = g_environ_setenv(env, exported[i], test_path(exported[i]), TRUE);
	for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
		env = g_environ_unsetenv(env, dropped[i]);
	return keep_for_case(env, (GDestroyNotify)g_strfreev);
}

/* A pipe that already holds all of input. */
static int open_input(const char *input)
{
	int ends[2];
	size_t length = strlen(input);

	assert_return_code(pipe2(ends, O_CLOEXEC), errno);
	if (length > PIPE_BUF)
		assert_in_range(length, 0, MAX(fcntl(ends[1], F_SETPIPE_SZ, PIPE_CAPACITY), 0));
	assert_int_equal(write(ends[1], input, length), length);
	close(ends[1]);
	return ends[0];
}

static int open_output(const char *name)
{
	int fd = open(scratch_path(name), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC,
		      S_IRUSR | S_IWUSR);

	assert_return_code(fd, errno);
	return fd;
}

/* A shell ignores the terminal's signals in background jobs, and tests must not inherit that. */
static void prepare_child(void *unused G_GNUC_UNUSED)
{
	setsid();
	signal(SIGINT, SIG_DFL);
	signal(SIGQUIT, SIG_DFL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
}

static pid_t start(const char *script, const char *input, const char *out, const char *err)
{
	const char *argv[] = { "/bin/sh", "-c", script, NULL };
	int fds[] = { open_input(input), open_output(out), open_output(err) };
	GPid pid = 0;

	assert_true(g_spawn_async_with_fds(test_path("SCRATCH"), (char **)argv,
					   compose_environment(), G_SPAWN_DO_NOT_REAP_CHILD,
					   prepare_child, NULL, &pid, fds[0], fds[1], fds[2],
					   NULL));
	for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
		close(fds[i]);
	return pid;
}

static void interrupt_wait(int number G_GNUC_UNUSED)
{
}

/* Leaves the process unreaped, so that its id still names its group. */
static bool ends_in_time(pid_t pid, int seconds)
{
	siginfo_t info;

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt_wait }, NULL);
	alarm(seconds);
	bool ended = waitid(P_PID, pid, &info, WEXITED | WNOWAIT) == 0;
	alarm(0);
	return ended;
}

const struct run *run_spec(const struct run_spec *spec)
{
	static unsigned serial;
	const char *out = format_text(".run%u.out", ++serial);
	const char *err = format_text(".run%u.err", serial);
	const char *json = format_text(".run%u.json", serial);
	struct run *run = keep_for_case(g_new0(struct run, 1), g_free);
	int status = 0;

	run->script = compose_script(spec, json);
	run->pid = start(run->script, or_empty(spec->input), out, err);
	bool ended = ends_in_time(run->pid, spec->timeout ? spec->timeout : DEFAULT_TIMEOUT_S);
	kill(-run->pid, SIGKILL);
	waitpid(run->pid, &status, 0);

	run->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	run->status = run->signal ? STATUS_SIGNAL_BASE + run->signal : WEXITSTATUS(status);
	run->out = read_scratch(out);
	run->err = read_scratch(err);
	if (!ended)
		fail_run(run, "timed out");
	if (spec->mode == RUN_PRELOAD)
		json = format_text("%s.%d", json, run->pid);

	struct stat file;

	if (stat(scratch_path(json), &file) == 0 && file.st_size > 0)
		run->json = read_scratch_json(json);
	return run;
}

const struct run *run_victim(const char *victim, const char *options)
{
	return RUN(.victim = victim, .options = options);
}

const struct run *run_shell(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *script = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return RUN(.script = keep_for_case(script, g_free));
}
