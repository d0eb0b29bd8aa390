/* tree.c - does the steps that its arguments name, in order.
 *
 * A step that starts a process hands it the steps that are left, waits, and prints its status.
 */
// NOLINTBEGIN(bugprone-unused-return-value)
// NOLINTBEGIN(cert-env33-c)
// NOLINTBEGIN(clang-analyzer-core.NullDereference)
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork)
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include <fcntl.h>
#include <grp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, DESCRIPTORS = 32, THREADS = 3, FORKS = 40, CLONE_STACK = 1 << 18 };

static char self[4096];
static char **steps; /* those that are left */
static char *no_variables[] = { NULL };
static char global[8];
/* In a program at a fixed address, this makes a stub that bears the name malloc. */
static void *(*volatile allocator)(size_t);

static int run_steps(void *unused);

static void lose(void)
{
	*(volatile char *)malloc(100) = 1; /* @leak */
}

/* No stale copy of the pointer may stay in a register or just below the stack pointer. */
static void leak(void)
{
	lose();
	free(malloc(1));
	memset(alloca(CLONE_STACK / 4), 0, CLONE_STACK / 4);
}

static void misuse(void)
{
	char *block = malloc(24);

	free(block);
	free(block); /* @misuse */
}

static void misuse_often(void)
{
	for (int i = 0; i < 1000; i++)
		misuse();
}

static void free_global(void)
{
	char *volatile address = global;

	free(address);
}

/* Unguarded, it is found only as the process ends. */
static void overrun(void)
{
	static char *kept;

	kept = malloc(10);
	kept[10] = 0;
}

static void say(void)
{
	printf("said\n");
}

static void show_variables(void)
{
	for (char **entry = environ; *entry; entry++)
		printf("%.*s\n", (int)strcspn(*entry, "="), *entry);
}

static void count_descriptors(void)
{
	int count = 0;

	for (int fd = 0; fd < 1024; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	printf("%d descriptors\n", count);
}

static void report(int status)
{
	printf("child %d\n", WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
	exit(0);
}

static void await(pid_t pid)
{
	int status;

	if (pid == 0)
		return;
	if (waitpid(pid, &status, 0) != pid)
		abort();
	report(status);
}

static char **arguments(void)
{
	steps[-1] = self;
	return steps - 1;
}

/* The steps that are left, as a command for the shell. */
static char *command(void)
{
	static char text[8192];

	for (char **word = arguments(); *word; word++)
		sprintf(text + strlen(text), "'%s' ", *word);
	return text;
}

static void by_fork(void)
{
	await(fork());
}

static void by_plain_fork(void)
{
	await(_Fork());
}

static void by_system_call(void)
{
	await(syscall(SYS_fork));
}

static void by_clone(void)
{
	char stack[CLONE_STACK] __attribute__((aligned(16)));

	await(clone(run_steps, stack + sizeof(stack), SIGCHLD, NULL));
}

static void by_vfork(void)
{
	char **argv = arguments();
	pid_t pid = vfork();

	if (pid == 0) {
		execve(self, argv, no_variables);
		_exit(1);
	}
	await(pid);
}

static void vfork_and_fail(void)
{
	if (vfork() == 0) {
		execl("/no/such/program", "program", NULL);
		_exit(1);
	}
	wait(NULL);
}

static void by_spawn(void)
{
	pid_t pid;

	if (posix_spawnp(&pid, self, NULL, NULL, arguments(), NULL) != 0)
		abort();
	await(pid);
}

static void by_system(void)
{
	report(system(command()));
}

static void by_popen(void)
{
	report(pclose(popen(command(), "w")));
}

static void by_execv(void)
{
	execv(self, arguments());
}

static void by_execle(void)
{
	execle(self, self, steps[0], NULL, no_variables);
}

static void by_fexecve(void)
{
	fexecve(open(self, O_RDONLY | O_CLOEXEC), arguments(), no_variables);
}

static void exec_freed_path(void)
{
	char *path = strdup(self);

	free(path);
	execl(path, "tree", NULL); /* @freed-path */
}

static void spawn_unended_list(void)
{
	char **argv = malloc(sizeof(*argv));

	argv[0] = self;
	posix_spawn(&(pid_t){ 0 }, self, NULL, NULL, argv, NULL); /* @unended */
}

static void become_daemon(void)
{
	if (daemon(0, 1) != 0)
		abort();
}

static void clear_variables(void)
{
	clearenv();
}

static void become_nobody(void)
{
	if (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY))
		abort();
}

static void change_root(void)
{
	if (mkdir("jail", 0755) || chroot("jail") || chdir("/"))
		abort();
}

static void wander(void)
{
	umask(0777);
	if (chdir("/") != 0)
		abort();
}

static void close_stderr(void)
{
	fclose(stderr);
}

/* The file "reused" must stay empty. */
static void reuse_descriptors(void)
{
	closefrom(0);
	for (int fd = 0; fd < DESCRIPTORS; fd++)
		open("reused", O_RDWR | O_CREAT | O_APPEND, 0644);
}

static void use_up_descriptors(void)
{
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ DESCRIPTORS, DESCRIPTORS });
	while (dup(0) >= 0)
		;
}

static void forbid_files(void)
{
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 0, 0 });
}

static void ignore_children(void)
{
	signal(SIGCHLD, SIG_IGN);
}

static void ignore_term(void)
{
	signal(SIGTERM, SIG_IGN);
}

static void exit_with_3(int unused)
{
	(void)unused;
	_exit(3);
}

static void catch_usr1(void)
{
	signal(SIGUSR1, exit_with_3);
}

/* Opening the FIFO "ready" tells the test that the steps so far are done. */
static void hang(void)
{
	close(open("ready", O_WRONLY));
	for (;;)
		pause();
}

static void *churn(void *unused)
{
	(void)unused;
	for (;;) {
		FILE *stream = fopen("/dev/zero", "r");
		char *line = NULL;

		getdelim(&line, &(size_t){ 0 }, '\0', stream);
		free(line);
		fflush(NULL);
		fclose(stream);
	}
}

static void fork_among_threads(void)
{
	pthread_t thread;

	for (int i = 0; i < THREADS; i++)
		pthread_create(&thread, NULL, churn, NULL);
	for (int i = 0; i < FORKS; i++) {
		int status;

		if (fork() == 0) {
			free(strdup("child"));
			_exit(0);
		}
		if (wait(&status) < 0 || status != 0)
			abort();
	}
}

static void leave_directly(void)
{
	_exit(0);
}

static void leave_quickly(void)
{
	quick_exit(0);
}

static void fail(void)
{
	exit(7);
}

static void kill_self(void)
{
	raise(SIGKILL);
}

static void crash(void)
{
	*(volatile int *)NULL = 0;
}

static const struct {
	const char *name;
	void (*run)(void);
} table[] = {
	{ "leak", leak },
	{ "misuse", misuse },
	{ "misuse-often", misuse_often },
	{ "free-global", free_global },
	{ "overrun", overrun },
	{ "say", say },
	{ "variables", show_variables },
	{ "descriptors", count_descriptors },
	{ "fork", by_fork },
	{ "_Fork", by_plain_fork },
	{ "raw-fork", by_system_call },
	{ "clone", by_clone },
	{ "vfork", by_vfork },
	{ "vfork-fail", vfork_and_fail },
	{ "spawn", by_spawn },
	{ "system", by_system },
	{ "popen", by_popen },
	{ "execv", by_execv },
	{ "execle", by_execle },
	{ "fexecve", by_fexecve },
	{ "exec-freed", exec_freed_path },
	{ "spawn-unended", spawn_unended_list },
	{ "daemon", become_daemon },
	{ "clearenv", clear_variables },
	{ "nobody", become_nobody },
	{ "chroot", change_root },
	{ "wander", wander },
	{ "close-stderr", close_stderr },
	{ "reuse", reuse_descriptors },
	{ "use-up", use_up_descriptors },
	{ "no-files", forbid_files },
	{ "ignore-children", ignore_children },
	{ "ignore-term", ignore_term },
	{ "catch-usr1", catch_usr1 },
	{ "hang", hang },
	{ "fork-among-threads", fork_among_threads },
	{ "_exit", leave_directly },
	{ "quick_exit", leave_quickly },
	{ "fail", fail },
	{ "abort", abort },
	{ "kill", kill_self },
	{ "crash", crash },
};

static int run_steps(void *unused)
{
	(void)unused;
	while (*steps) {
		const char *name = *steps++;
		size_t i = 0;

		while (strcmp(table[i].name, name) != 0)
			if (++i == sizeof(table) / sizeof(*table))
				abort();
		table[i].run();
	}
	return 0;
}

int main(int argc, char **argv)
{
	(void)argc;
	readlink("/proc/self/exe", self, sizeof(self) - 1);
	allocator = malloc;
	steps = argv + 1;
	return run_steps(NULL);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
// NOLINTEND(clang-analyzer-security.insecureAPI.vfork)
// NOLINTEND(clang-analyzer-core.NullDereference)
// NOLINTEND(cert-env33-c)
// NOLINTEND(bugprone-unused-return-value)
