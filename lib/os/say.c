#include "lib/os/say.h"

#include "lib/kind.h"
#include "lib/os/text.h"

#include <sys/syscall.h>
#include <unistd.h>

void fp_say(int fd, const char *const *parts)
{
	fp_text_write(fd, "fencepost: ");
	for (; *parts; parts++)
		fp_text_write(fd, *parts);
	fp_text_write(fd, "\n");
}

void fp_refuse(const char *const *parts)
{
	fp_say(STDERR_FILENO, parts);
	for (;;)
		syscall(SYS_exit_group, FP_EXIT_UNCHECKED);
}
