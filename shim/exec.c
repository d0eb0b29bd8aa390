/* exec.c - entry points that start programs, and those that change the user who starts them. */
#include "shim/process.h"
#include "shim/shim.h"

#include "lib/base/text.h"
#include "lib/detect/call/string.h"
#include "lib/elf/libc.h"
#include "lib/leak/leak.h"
#include "lib/process/child.h"
#include "lib/process/variables.h"
#include "lib/signal/action.h"

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum way { BY_PATH, BY_SEARCH, BY_DESCRIPTOR, BY_DIRECTORY };

struct exec_call {
	const struct fp_caller *caller;
	enum way way;
	int fd, flags;
	const char *file;
	char *const *argv;
};

static void check_strings(struct fp_call *call, char *const *strings)
{
	size_t room = strings ? fp_access_room(strings) / sizeof(*strings) : 0;
	size_t count = 0;

	for (; count < room && strings[count]; count++)
		fp_call_string(call, strings[count]);
	if (strings)
		fp_call_reads(call, strings, (count + 1) * sizeof(*strings));
}

static void run_checked(const struct fp_child *child, const char *file, char *const *argv,
			const struct fp_caller *caller)
{
	__attribute__((cleanup(fp_call_end))) struct fp_call call = { .caller = *caller };

	fp_call_string(&call, file);
	check_strings(&call, argv);
	check_strings(&call, child->envp);
	fp_child_run(child);
}

static bool call_exec(char *const *envp, void *context)
{
	const struct exec_call *call = context;

	fp_action_before_exec();
	fp_leak_before_exec();
	if (call->way == BY_PATH)
		FP_REAL(execve)(call->file, call->argv, envp);
	else if (call->way == BY_SEARCH)
		FP_REAL(execvpe)(call->file, call->argv, envp);
	else if (call->way == BY_DESCRIPTOR)
		FP_REAL(fexecve)(call->fd, call->argv, envp);
	else
		FP_REAL(execveat)(call->fd, call->file, call->argv, envp, call->flags);
	fp_leak_after_exec();
	fp_action_after_exec();
	return false;
}

/* path is a name by which the file can be inspected. */
static int exec_as(const char *path, struct exec_call *call, char *const *envp)
{
	run_checked(&(struct fp_child){ .file = path,
					.search = call->way == BY_SEARCH,
					.envp = envp,
					.start = call_exec,
					.context = call,
					.replaces = true },
		    call->file, call->argv, call->caller);
	return -1;
}

static int exec_file(const struct fp_caller *caller, enum way way, const char *file,
		     char *const *argv, char *const *envp)
{
	return exec_as(file, &(struct exec_call){ caller, way, .file = file, .argv = argv }, envp);
}

static int exec_relative(struct exec_call *call, char *const *envp)
{
	if (call->fd == AT_FDCWD || call->file[0] == '/')
		return exec_as(call->file, call, envp);

	size_t size = sizeof("/proc/self/fd/-2147483648/") + strnlen(call->file, PATH_MAX);
	char *path = alloca(size);
	path[0] = '\0';
	fp_text_append(path, size, "/proc/self/fd/%d%s%s", call->fd, call->file[0] ? "/" : "",
		       call->file);
	return exec_as(path, call, envp);
}

int fp_shim_execve(const struct fp_caller *caller, const char *path, char *const *argv,
		   char *const *envp)
{
	return exec_file(caller, BY_PATH, path, argv, envp);
}

FP_EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
	return exec_file(FP_CALLER(), BY_PATH, path, argv, envp);
}

FP_EXPORT int execv(const char *path, char *const argv[])
{
	return exec_file(FP_CALLER(), BY_PATH, path, argv, environ);
}

FP_EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return exec_file(FP_CALLER(), BY_SEARCH, file, argv, envp);
}

FP_EXPORT int execvp(const char *file, char *const argv[])
{
	return exec_file(FP_CALLER(), BY_SEARCH, file, argv, environ);
}

FP_EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
	return exec_relative(&(struct exec_call){ FP_CALLER(), BY_DESCRIPTOR, fd, 0, "", argv },
			     envp);
}

FP_EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
	return exec_relative(
		&(struct exec_call){ FP_CALLER(), BY_DIRECTORY, fd, flags, path, argv }, envp);
}

static int exec_list(const struct fp_caller *caller, enum way way, bool has_environment,
		     const char *file, const char *first, va_list *rest)
{
	size_t count = 1;
	va_list counter;

	va_copy(counter, *rest);
	for (const char *next = first; next; next = va_arg(counter, const char *))
		count++;
	va_end(counter);

	char **argv = alloca(count * sizeof(*argv));
	argv[0] = (char *)first;
	for (size_t i = 1; i < count; i++)
		argv[i] = va_arg(*rest, char *);
	return exec_file(caller, way, file, argv,
			 has_environment ? va_arg(*rest, char **) : environ);
}

#define TAKES_LIST(name, way, has_environment)                                                 \
	FP_EXPORT int name(const char *file, const char *first, ...)                           \
	{                                                                                      \
		va_list rest;                                                                  \
                                                                                               \
		va_start(rest, first);                                                         \
		int result = exec_list(FP_CALLER(), way, has_environment, file, first, &rest); \
		va_end(rest);                                                                  \
		return result;                                                                 \
	}

TAKES_LIST(execl, BY_PATH, false)
TAKES_LIST(execle, BY_PATH, true)
TAKES_LIST(execlp, BY_SEARCH, false)

struct spawn_call {
	__typeof__(posix_spawn) *real;
	int *handle; /* gets the process's id, or a descriptor for it */
	const char *file;
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
	char *const *argv;
	bool by_descriptor;
	pid_t pid;
	int error;
};

static pid_t pid_of_descriptor(int fd)
{
	static pid_t (*real)(int);
	int saved = errno;

	if (!real)
		real = (pid_t(*)(int))fp_glibc_address("pidfd_getpid");

	pid_t pid = real ? real(fd) : 0;
	errno = saved;
	return pid;
}

static bool call_spawn(char *const *envp, void *context)
{
	struct spawn_call *call = context;
	int *handle = call->handle || call->by_descriptor ? call->handle : &call->pid;

	fp_action_before_exec();
	call->error =
		call->real(handle, call->file, call->actions, call->attributes, call->argv, envp);
	fp_action_after_exec();
	if (!call->error && handle)
		call->pid = call->by_descriptor ? pid_of_descriptor(*handle) : *handle;
	return call->error == 0;
}

#define SPAWNS_BY(name, displaced, searches, by_descriptor)                                      \
	FP_EXPORT __typeof__(posix_spawn) name;                                                  \
	int name(int *handle, const char *file, const posix_spawn_file_actions_t *actions,       \
		 const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])    \
	{                                                                                        \
		struct spawn_call call = { displaced, handle,	     file, actions, attributes,  \
					   argv,      by_descriptor, 0,	   ENOSYS };             \
                                                                                                 \
		if (call.real)                                                                   \
			run_checked(&(struct fp_child){ file, searches, envp, call_spawn, &call, \
							false, &call.pid },                      \
				    file, argv, FP_CALLER());                                    \
		return call.error;                                                               \
	}

/* The old version gives a file without a #! line to the shell. */
#define SPAWNS(name, searches)                                                                   \
	SPAWNS_BY(name, FP_REAL(name), searches, false)                                          \
	__typeof__(name) fp_old_##name;                                                          \
	SPAWNS_BY(fp_old_##name, (__typeof__(name) *)dlvsym(RTLD_NEXT, #name, FP_FIRST_VERSION), \
		  searches, false)                                                               \
	FP_OLD_VERSION(name, fp_old_##name);

/* NOLINTBEGIN(readability-non-const-parameter): glibc's prototypes */
SPAWNS(posix_spawn, false)
SPAWNS(posix_spawnp, true)
/* From glibc 2.39 on. */
SPAWNS_BY(pidfd_spawn, FP_REAL(pidfd_spawn), false, true)
SPAWNS_BY(pidfd_spawnp, FP_REAL(pidfd_spawnp), true, true)
/* NOLINTEND(readability-non-const-parameter) */

static void end_shell(char **wrapped)
{
	fp_action_after_exec();
	fp_variables_free_command(*wrapped);
}

/* The thread may be cancelled inside, hence the clean-up attribute. */
#define THROUGH_SHELL(name, command, ...)                                              \
	FP_CALL(#name);                                                                \
	fp_call_string(&call, command);                                                \
	__attribute__((cleanup(end_shell))) char *wrapped = fp_child_command(command); \
	fp_action_before_exec();                                                       \
	return FP_REAL(name)(wrapped ? wrapped : (command), ##__VA_ARGS__)

FP_EXPORT int system(const char *command)
{
	THROUGH_SHELL(system, command);
}

FP_EXPORT FILE *popen(const char *command, const char *mode)
{
	__attribute__((cleanup(fp_shim_allow_fork), unused)) bool delayed = fp_shim_delay_fork();

	THROUGH_SHELL(popen, command, mode);
}

FP_EXPORT int setuid(uid_t user)
{
	fp_child_admit(user);
	return FP_REAL(setuid)(user);
}

FP_EXPORT int setreuid(uid_t real, uid_t effective)
{
	fp_child_admit(real);
	return FP_REAL(setreuid)(real, effective);
}

FP_EXPORT int setresuid(uid_t real, uid_t effective, uid_t saved)
{
	fp_child_admit(real);
	return FP_REAL(setresuid)(real, effective, saved);
}
