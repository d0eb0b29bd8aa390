#include "lib/os/say.h"

#include "lib/finding/kind.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

void fp_say_text(int fd, const char *text)
{
	int saved = errno;

	/* Not write(): that is a cancellation point. */
	for (size_t left = strlen(text); left;) {
		long written = syscall(SYS_write, fd, text, left);
		if (written < 0 && errno == EINTR)
			continue;
		if (written <= 0)
			break;
		text += written;
		left -= (size_t)written;
	}
	errno = saved;
}

void fp_say(int fd, const char *const *parts)
{
	fp_say_text(fd, "fencepost: ");
	for (; *parts; parts++)
		fp_say_text(fd, *parts);
	fp_say_text(fd, "\n");
}

void fp_refuse(const char *const *parts)
{
	fp_say(STDERR_FILENO, parts);
	for (;;)
		syscall(SYS_exit_group, FP_EXIT_UNCHECKED);
}
