#include "lib/process/stderr.h"

#include "lib/base/text.h"
#include "lib/os/file.h"
#include "lib/os/say.h"
#include "lib/os/seccomp.h"

#include <sys/stat.h>

/* Out of the way of the numbers that a program expects, and below the usual limit. */
enum { PARKING = 1000 };

static struct {
	bool known, closed;
	pid_t pid; /* the only process that may park it: neither a forked nor a vforked child */
	dev_t device;
	ino_t inode;
	int parked; /* or 0 */
} original;

void fp_stderr_start(void)
{
	struct stat status;
	int saved = errno;

	original.known = fstat(STDERR_FILENO, &status) == 0;
	if (original.known) {
		original.pid = getpid();
		original.device = status.st_dev;
		original.inode = status.st_ino;
	}
	errno = saved;
}

static bool is_original(int directory, const char *path)
{
	struct stat status;

	return original.known && fstatat(directory, path, &status, AT_EMPTY_PATH) == 0 &&
	       status.st_dev == original.device && status.st_ino == original.inode;
}

/* -1 unless fd is the original. */
static int copy_of(int fd, int lowest)
{
	return is_original(fd, "") ? (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, lowest) : -1;
}

void fp_stderr_closing(void)
{
	int saved = errno;

	original.closed = true;
	if (original.known && !original.parked && original.pid == getpid()) {
		int copy = copy_of(STDERR_FILENO, PARKING);

		original.parked = FP_MAX(copy, 0);
	}
	errno = saved;
}

void fp_stderr_forked(void)
{
	int saved = errno;

	if (original.parked && is_original(original.parked, ""))
		fp_file_close(original.parked);
	original.parked = 0;
	errno = saved;
}

static int open_parents(void)
{
	char path[sizeof("/proc/2147483647/fd/2")] = "";

	fp_text_append(path, sizeof(path), "/proc/%d/fd/2", getppid());
	if (!is_original(AT_FDCWD, path))
		return -1;

	/* Opening a pipe that nobody reads would wait for ever. */
	int fd = fp_file_open(path, O_WRONLY | O_APPEND | O_NONBLOCK);
	syscall(SYS_fcntl, fd, F_SETFL, O_APPEND);
	return fd;
}

int fp_stderr_open(void)
{
	int saved = errno;
	int fd = copy_of(STDERR_FILENO, 0);

	if (fd < 0 && original.parked)
		fd = copy_of(original.parked, 0);
	if (fd < 0)
		fd = open_parents();
	/* A filter may forbid asking what descriptor 2 is. Then we trust that we saw no close(). */
	if (fd < 0 && fp_seccomp_is_active() && original.known && !original.closed)
		fd = STDERR_FILENO;
	errno = saved;
	return fd;
}

void fp_stderr_close(int fd)
{
	if (fd != STDERR_FILENO || original.closed)
		fp_file_close(fd);
}

void fp_stderr_say(const char *const *parts)
{
	int fd = fp_stderr_open();

	fp_say(fd, parts);
	fp_stderr_close(fd);
}
