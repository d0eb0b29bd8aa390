#include "lib/process/standalone.h"

#include "lib/base/text.h"
#include "lib/exec/preload.h"
#include "lib/glibc/startup.h"
#include "lib/options/options.h"
#include "lib/options/table.h"
#include "lib/os/file.h"
#include "lib/os/seccomp.h"
#include "lib/process/plain.h"
#include "lib/process/stderr.h"
#include "lib/process/variables.h"
#include "lib/record/session.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { STACK_SIZE = 64 * 1024, MOST_VARIABLES = 1024 };

/* The work is done in a helper process that shares our memory, under the record lock. It has
 * descriptors, limits and signal actions of its own, and the program is not told of its end. */
static struct {
	const char *command;
	struct fp_store other; /* if it has a header, it is sent in place of our records */
	enum fp_answer answer;
	bool refused; /* the CLI ran, and could not use the options */
	int pipe[2];
	char program[PATH_MAX];
	const char *envp[MOST_VARIABLES];
	alignas(16) char stack[STACK_SIZE], exec_stack[STACK_SIZE];
} helper;

/* The watchdog shares our memory too, which keeps the records alive after this process has gone. */
static struct {
	pid_t watched;
	int pidfd;
	volatile bool owes_report;
	alignas(16) char stack[STACK_SIZE];
} watchdog;

static void *main_thread; /* its thread pointer */

void fp_standalone_start(void)
{
	main_thread = __builtin_thread_pointer();
	fp_stderr_start();
}

/* Many processes may be given one name: only the user's own program replaces a report there. */
static bool wants_clean_report(const char *path)
{
	return path && (!(fp_session.start.flags & (FP_START_SYSTEM | FP_START_FORKED)) ||
			strstr(path, "%p") || (strcmp(path, "-") != 0 && access(path, F_OK) != 0));
}

static bool files_are_wanted(void)
{
	bool wanted = wants_clean_report(fp_options.log_file) ||
		      wants_clean_report(fp_options.write_baseline);

	for (size_t i = 0; i < fp_option_count; i++) {
		if (!fp_option_table[i].report)
			continue;

		const struct fp_list *paths = fp_option_list(&fp_options, &fp_option_table[i]);

		for (size_t j = 0; j < paths->count; j++)
			wanted |= wants_clean_report(paths->items[j]);
	}
	return wanted && !fp_session.failed;
}

bool fp_standalone_has_report(void)
{
	return fp_session.unchecked ||
	       (!fp_session_is_idle() &&
		(fp_session.listed || fp_session.store.lost || files_are_wanted()));
}

/* In the build tree the library lies in .libs/; installed, both move with their prefix. */
static bool find_program(void)
{
	char *path = helper.program;

	if (!realpath(fp_variables_value(FP_VAR_PRELOAD), path))
		return false;
	*strrchr(path, '/') = '\0';
	fp_text_append(path, PATH_MAX, "/%s/fencepost",
		       strcmp(basename(path), ".libs") == 0 ? ".." : FP_LIBDIR_TO_BINDIR);
	return true;
}

static void choose_variables(void)
{
	size_t count = 0;

	if (fp_variables_entry(FP_VAR_OPTIONS))
		helper.envp[count++] = fp_variables_entry(FP_VAR_OPTIONS);
	for (char **entry = environ; entry && *entry && count < MOST_VARIABLES - 1; entry++)
		if (!fp_variable_value(*entry, FP_PRELOAD_VARIABLE) &&
		    !fp_variable_value(*entry, FP_OPTIONS_VARIABLE))
			helper.envp[count++] = *entry;
	helper.envp[count] = NULL;
}

static void lift_limit(int resource)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit) == 0)
		setrlimit(resource, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

static void restore_stderr(void)
{
	int fd = fp_stderr_open();

	if (fd < 0) {
		fp_file_close(STDERR_FILENO);
	} else if (fd == STDERR_FILENO) {
		syscall(SYS_fcntl, fd, F_SETFD, 0);
	} else {
		dup2(fd, STDERR_FILENO);
		fp_file_close(fd);
	}
}

static int execute(void *unused)
{
	const char *argv[] = { helper.program, helper.command, NULL };

	(void)unused;
	/* The pipe may have got the number that it needs already. */
	syscall(SYS_dup3, helper.pipe[0], STDIN_FILENO, 0);
	syscall(SYS_fcntl, STDIN_FILENO, F_SETFD, 0);
	syscall(SYS_execve, helper.program, argv, helper.envp);
	return EXIT_FAILURE;
}

static void feed(const void *bytes, size_t size, void *unused)
{
	(void)unused;
	while (size) {
		long written = syscall(SYS_write, helper.pipe[1], bytes, size);

		if (written <= 0)
			return;
		bytes = (const char *)bytes + written;
		size -= (size_t)written;
	}
}

static enum fp_answer ask_cli(void)
{
	int status = 0;

	if (!find_program() || pipe2(helper.pipe, O_CLOEXEC) != 0)
		return FP_ANSWER_NONE;
	choose_variables();

	int pid = clone(execute, helper.exec_stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD,
			NULL);
	fp_file_close(helper.pipe[0]);
	if (helper.other.header)
		feed(helper.other.header, helper.other.header->used, NULL);
	else
		fp_session_export(feed, NULL);
	fp_file_close(helper.pipe[1]);
	if (pid < 0 || syscall(SYS_wait4, pid, &status, 0, NULL) < 0 || !WIFEXITED(status))
		return FP_ANSWER_NONE;
	helper.refused = WEXITSTATUS(status) == FP_ANSWER_BASE + FP_ANSWER_NONE;
	return FP_MIN((unsigned)(WEXITSTATUS(status) - FP_ANSWER_BASE), FP_ANSWER_NONE);
}

static void prepare_helper(void)
{
	static const uint64_t default_action[4]; /* as the kernel lays it out */

	syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
	lift_limit(RLIMIT_NOFILE);
	lift_limit(RLIMIT_AS);
	lift_limit(RLIMIT_DATA);
	lift_limit(RLIMIT_FSIZE);
	umask(umask(0) & ~(mode_t)S_IRWXU);
	fp_file_close(STDIN_FILENO);
	/* Stacks follow a line that went to standard error as it is now. */
	if (!helper.other.header)
		restore_stderr();
	syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
	/* Names in the options are relative to where the process started. */
	if (fp_session.start.cwd)
		(void)!chdir(fp_session.start.cwd);
}

static int help(void *unused)
{
	(void)unused;
	prepare_helper();
	helper.answer = ask_cli();
	return EXIT_SUCCESS;
}

static void run_in_helper(int (*work)(void *unused))
{
	if (!FP_SECCOMP_ALLOWS(SYS_exit) || !FP_SECCOMP_ALLOWS(SYS_wait4))
		return;

	int pid = clone(work, helper.stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, NULL);

	if (pid > 0)
		syscall(SYS_wait4, pid, NULL, __WALL, NULL);
}

static enum fp_answer run_helper(const char *command)
{
	helper.command = command;
	helper.answer = FP_ANSWER_NONE;
	run_in_helper(help);
	return helper.answer;
}

static enum fp_answer own_answer(void)
{
	if (fp_session.gating)
		return FP_ANSWER_FINDINGS;
	return fp_session.unchecked || fp_session.store.lost || files_are_wanted()
		       ? FP_ANSWER_UNCHECKED
		       : FP_ANSWER_CLEAN;
}

enum fp_answer fp_standalone_report(void)
{
	fp_session_enter();
	watchdog.owes_report = false;
	enum fp_answer answer = run_helper(FP_COMMAND_PRINT);
	if (answer == FP_ANSWER_NONE) {
		int fd = fp_stderr_open();

		fp_plain_report(fd);
		fp_stderr_close(fd);
		answer = own_answer();
	}
	fp_session_leave();
	return answer;
}

/* The stacks go as a finding in records of their own, so that no report will have it. */
bool fp_standalone_print_stacks(fp_stack_id freed, fp_stack_id allocated)
{
	fp_module_id last_module = 0;
	struct fp_finding finding = { .free = freed, .alloc = allocated };
	struct fp_finding_event event = { .finding = &finding, .last_module = &last_module };
	struct fp_store *store = &helper.other;

	fp_session_enter();
	fp_store_append(store, FP_RECORD_START, 1, fp_put_start, &(struct fp_start_event){ 0 });
	fp_store_append(store, FP_RECORD_FINDING, 1, fp_put_finding, &event);
	for (fp_module_id id = 1; id <= last_module; id++)
		fp_store_append(store, FP_RECORD_MODULE, 1, fp_put_module, &id);

	bool printed = !store->lost && run_helper(FP_COMMAND_STACKS) == FP_ANSWER_CLEAN;

	fp_store_close(store);
	store->lost = false;
	fp_session_leave();
	return printed;
}

static bool has_excuses(void)
{
	return fp_options.suppressions.count || fp_options.baseline.count ||
	       fp_session.has_suppressions;
}

static enum fp_answer judge(void)
{
	fp_session_enter();
	enum fp_answer answer = run_helper(FP_COMMAND_JUDGE);
	fp_session_leave();
	return answer;
}

static int watch(void *unused)
{
	struct pollfd ended = { .fd = watchdog.pidfd, .events = POLLIN };

	(void)unused;
	while (syscall(SYS_ppoll, &ended, 1, NULL, NULL, 0) <= 0)
		;
	fp_file_close(ended.fd);
	if (watchdog.owes_report) {
		helper.command = FP_COMMAND_PRINT;
		if (ask_cli() == FP_ANSWER_NONE)
			fp_plain_report(STDERR_FILENO);
	}
	return EXIT_SUCCESS;
}

/* As a grandchild in a session of its own, it is out of the way of the program's wait() and of a
 * signal to its group. It uses the main thread's TLS, since another thread's may be unmapped. */
static int start_watchdog(void *unused)
{
	(void)unused;
	prepare_helper();
	syscall(SYS_setsid);
	watchdog.pidfd = (int)syscall(SYS_pidfd_open, watchdog.watched, 0);
	if (watchdog.pidfd >= 0)
		clone(watch, watchdog.stack + STACK_SIZE, CLONE_VM | CLONE_SETTLS, NULL, NULL,
		      main_thread);
	return EXIT_SUCCESS;
}

/* Such a process would get the watchdog back as its child, and might wait for it for ever. */
static bool adopts_orphans(void)
{
	int subreaper = 0;

	prctl(PR_GET_CHILD_SUBREAPER, &subreaper, 0, 0, 0);
	return subreaper || getpid() == 1;
}

void fp_standalone_watch(const struct fp_finding *finding)
{
	fp_session_enter();
	watchdog.owes_report = true;
	if (watchdog.watched != getpid()) {
		watchdog.watched = getpid();
		/* The watchdog's report comes only after whoever waits for this process has gone
		 * on. */
		if (!has_excuses() && !fp_options.log_file)
			fp_stderr_say((const char *[]){
				"found ", fp_kind_names[finding->kind],
				"; the report follows when the process ends", NULL });
		if (!adopts_orphans())
			run_in_helper(start_watchdog);
	}
	fp_session_leave();
}

bool fp_standalone_gates(void)
{
	return !has_excuses() || judge() != FP_ANSWER_CLEAN;
}

bool fp_standalone_refuses_options(void)
{
	/* A build runs thousands of the system's programs, which must stay quick. */
	if (!has_excuses() || fp_session.start.flags & (FP_START_SKIPPED | FP_START_SYSTEM))
		return false;
	judge();
	return helper.refused;
}
