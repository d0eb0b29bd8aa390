/* Ways for a process to end, or not to. Usage: endings CASE leak|error|clean [ARGUMENT] */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOST_BLOCKS = 10, SHUTDOWN_US = 300000 };

static const char *fault, *argument;
static char *self;

static void misbehave(void)
{
	/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the planted bugs */
	for (int i = 0; i < LOST_BLOCKS; i++) {
		void *volatile block = malloc(100);

		if (strcmp(fault, "leak") != 0)
			free(block);
		if (strcmp(fault, "error") == 0)
			free(block);
		block = NULL;
	}
	/* NOLINTEND(clang-analyzer-unix.Malloc) */
}

static long raw_call(long number, long first, long second)
{
	register long fourth __asm__("r10") = sizeof(long);

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(first), "S"(second), "d"(0L), "r"(fourth)
			 : "rcx", "r11", "memory");
	return number;
}

/* Returns once the child has written to the descriptor that it is given. */
static pid_t start_child(void (*work)(int ready))
{
	int line[2];
	char word;

	if (pipe(line) != 0)
		abort();

	pid_t child = fork();
	if (child == 0) {
		work(line[1]);
		exit(0);
	}
	return read(line[0], &word, 1) == 1 ? child : -1;
}

static void serve_for_ever(int ready)
{
	misbehave();
	write(ready, "", 1);
	for (;;)
		pause();
}

static void shut_down_slowly(int ready)
{
	sigset_t term;
	int number;

	sigemptyset(&term);
	sigaddset(&term, SIGTERM);
	sigprocmask(SIG_BLOCK, &term, NULL);
	write(ready, "", 1);
	sigwait(&term, &number);
	usleep(SHUTDOWN_US);
	misbehave();
}

static void block_everything(int ready)
{
	long all = -1;

	raw_call(SYS_rt_sigprocmask, SIG_BLOCK, (long)&all);
	write(ready, "", 1);
	sleep(30);
	_exit(0);
}

static void slow_server(void)
{
	kill(start_child(shut_down_slowly), SIGTERM);
}

static void daemonized(void)
{
	daemon(1, 1);
	usleep(SHUTDOWN_US);
	misbehave();
}

static void left_running(void)
{
	start_child(serve_for_ever);
}

static void left_deaf(void)
{
	start_child(block_everything);
}

static void child_signalled(void)
{
	pid_t child = start_child(serve_for_ever);

	kill(child, (int)strtol(argument, NULL, 10));
	waitpid(child, NULL, 0);
}

static void signalled(void)
{
	misbehave();
	raise((int)strtol(argument, NULL, 10));
}

static void raise_again(int number)
{
	raise(number);
}

static void one_shot_handler(void)
{
	sigaction(SIGHUP,
		  &(struct sigaction){ .sa_handler = raise_again, .sa_flags = SA_RESETHAND }, NULL);
	misbehave();
	raise(SIGHUP);
}

static void executes(void)
{
	char *name = strdup("true");

	misbehave();
	execlp(name, name, NULL);
	free(name);
}

static void spawns(void)
{
	posix_spawn(NULL, self, NULL, NULL, (char *[]){ self, "daemonized", (char *)fault, NULL },
		    environ);
}

static void spawns_elsewhere(void)
{
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addchdir_np(&actions, "elsewhere");
	posix_spawn(NULL, "./program", &actions, NULL, (char *[]){ self, NULL }, environ);
	posix_spawn_file_actions_destroy(&actions);
	wait(NULL);
}

static void raw_exit(void)
{
	misbehave();
	raw_call(SYS_exit_group, 0, 0);
}

static void raw_fork(void)
{
	if (syscall(SYS_fork) == 0)
		misbehave();
	else
		wait(NULL);
}

static void raw_exec(void)
{
	syscall(SYS_execve, self, (char *[]){ self, "misbehave", (char *)fault, NULL },
		(char *[]){ NULL });
}

/* Before glibc 2.39 there is only posix_spawn(). */
static void spawns_by_descriptor(void)
{
	__typeof__(posix_spawn) *spawn = dlvsym(RTLD_DEFAULT, "pidfd_getpid", "GLIBC_2.39")
						 ? dlsym(RTLD_DEFAULT, "pidfd_spawn")
						 : (void *)posix_spawn;
	int handle;

	spawn(&handle, self, NULL, NULL, (char *[]){ self, "misbehave", (char *)fault, NULL },
	      (char *[]){ NULL });
}

static void *deaf_thread(void *ready)
{
	block_everything(*(int *)ready);
	return NULL;
}

static void unstoppable_thread(void)
{
	pthread_t thread;
	int line[2];
	char word;

	pipe(line);
	pthread_create(&thread, NULL, deaf_thread, &line[1]);
	read(line[0], &word, 1);
}

static void *suspend(void *unused)
{
	sigset_t all;

	memset(&all, 0xff, sizeof(all));
	sigsuspend(&all);
	return unused;
}

static void suspended_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, suspend, NULL);
	misbehave();
	usleep(SHUTDOWN_US / 10);
}

#define CASE(name)          \
	{                   \
#name, name \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { CASE(slow_server),
		      CASE(daemonized),
		      CASE(left_running),
		      CASE(left_deaf),
		      CASE(child_signalled),
		      CASE(signalled),
		      CASE(one_shot_handler),
		      CASE(executes),
		      CASE(spawns),
		      CASE(spawns_elsewhere),
		      CASE(raw_exit),
		      CASE(raw_fork),
		      CASE(raw_exec),
		      CASE(spawns_by_descriptor),
		      CASE(unstoppable_thread),
		      CASE(suspended_thread),
		      CASE(misbehave) };

	for (size_t i = 0; argc > 2 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) == 0) {
			self = argv[0];
			fault = argv[2];
			argument = argv[3];
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
