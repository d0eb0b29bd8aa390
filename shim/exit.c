/* exit.c - the ways in which a process ends, and in which it gives up its standard error. */
#include "shim/process.h"
#include "shim/shim.h"

#include "lib/glibc/handlers.h"
#include "lib/leak/leak.h"
#include "lib/process/ending.h"
#include "lib/process/stderr.h"
#include "lib/record/events.h"
#include "lib/record/session.h"

#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Noreturn void leave(int status)
{
	for (;;)
		syscall(SYS_exit_group, status);
}

/* Inlined, for the leak scan counts the frames above it. */
FP_INLINE void finish(enum fp_ending ending, int status, bool flush)
{
	if (!fp_session_is_idle())
		fp_leak_finish(ending, NULL);

	int verdict =
		fp_ending_conclude((struct fp_end_event){ .status = status & UINT8_MAX }, flush);
	if (verdict >= 0)
		leave(verdict);
}

static void at_exit(int status, void *unused)
{
	(void)unused;
	finish(FP_ENDING_EXIT, status, true);
}

static void at_quick(void *unused, int status)
{
	(void)unused;
	finish(FP_ENDING_EXIT, status, false);
}

void fp_shim_watch_exit(void)
{
	on_exit(at_exit, NULL);
	fp_register_at_quick_exit(at_quick, NULL);
}

void fp_shim_exit(int status)
{
	finish(FP_ENDING_DIRECT, status, false);
	leave(status);
}

FP_EXPORT void _exit(int status) __attribute__((alias("fp_shim_exit")));
FP_EXPORT void _Exit(int status) __attribute__((alias("fp_shim_exit")));

/* glibc's would end the parent without passing through _exit() above. */
FP_EXPORT int daemon(int keep_directory, int keep_descriptors)
{
	pid_t pid = fork();

	if (pid > 0)
		fp_shim_exit(EXIT_SUCCESS);
	if (pid < 0 || setsid() < 0)
		return -1;
	if (!keep_directory)
		(void)!chdir("/");
	if (keep_descriptors)
		return 0;

	int null = open(_PATH_DEVNULL, O_RDWR);
	if (null < 0)
		return -1;
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(null, fd);
	if (null > STDERR_FILENO)
		FP_REAL(close)(null);
	return 0;
}

void fp_shim_dying(int signal_number)
{
	int verdict = fp_ending_conclude(
		(struct fp_end_event){ .status = FP_STATUS_SIGNAL + signal_number,
				       .signal = signal_number },
		false);

	if (verdict >= 0)
		leave(verdict);
}

FP_EXPORT int close(int fd)
{
	if (FP_UNLIKELY(fd == STDERR_FILENO))
		fp_stderr_closing();
	return FP_REAL(close)(fd);
}
