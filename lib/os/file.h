/* file.h - descriptors, without the cancellation points that libc's calls are. */
#ifndef FP_OS_FILE_H
#define FP_OS_FILE_H

#include "lib/base/base.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Closed on exec. A new file is private. */
static inline int fp_file_open(const char *path, int flags)
{
	return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, 0600);
}

/* Preserves errno, and ignores a negative fd. */
static inline void fp_file_close(int fd)
{
	int saved = errno;

	if (fd >= 0)
		syscall(SYS_close, fd);
	errno = saved;
}

/* Returns how much it read: 0 on error. */
static inline size_t fp_file_read(int fd, void *buffer, size_t size, uint64_t offset)
{
	long length = syscall(SYS_pread64, fd, buffer, size, offset);

	return length > 0 ? (size_t)length : 0;
}

#endif
