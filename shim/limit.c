/* limit.c - entry points that set the limits on memory, or run into them. */
#include "shim/shim.h"

#include "lib/control/limit/locked.h"
#include "lib/control/limit/space.h"
#include "lib/detect/access/access.h"
#include "lib/detect/annotated.h"
#include "lib/heap/large.h"
#include "lib/os/lock.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

/* Ahead of the library's other constructor, which needs the room. */
__attribute__((constructor(103))) static void start(void)
{
	int saved = errno;

	fp_space_start();
	errno = saved;
}

static int change_limit(pid_t pid, int resource, const void *wanted, void *old)
{
	if (!fp_space_is_limited_by(resource) || (pid && pid != getpid()) || fp_lock_any_held())
		return FP_REAL(prlimit)(pid, resource, wanted, old);
	return fp_space_change_limit(resource, wanted, old);
}

/* On a 64-bit machine the two sets differ only in their names. */
#define LIMIT_CALLS(suffix)                                                       \
	FP_EXPORT int prlimit##suffix(pid_t pid, enum __rlimit_resource resource, \
				      const struct rlimit##suffix *wanted,        \
				      struct rlimit##suffix *old)                 \
	{                                                                         \
		return change_limit(pid, resource, wanted, old);                  \
	}                                                                         \
	FP_EXPORT int setrlimit##suffix(__rlimit_resource_t resource,             \
					const struct rlimit##suffix *wanted)      \
	{                                                                         \
		return change_limit(0, resource, wanted, NULL);                   \
	}                                                                         \
	FP_EXPORT int getrlimit##suffix(__rlimit_resource_t resource,             \
					struct rlimit##suffix *limit)             \
	{                                                                         \
		return change_limit(0, resource, NULL, limit);                    \
	}

LIMIT_CALLS()
LIMIT_CALLS(64)

static void forget_pages(const void *start, size_t size)
{
	fp_annotated_forget(fp_range_of((uintptr_t)start, fp_align_up(size, FP_PAGE)));
}

/* First, since the addresses may be another thread's as soon as the call returns. */
FP_EXPORT int munmap(void *start, size_t size)
{
	forget_pages(start, size);
	return FP_REAL(munmap)(start, size);
}

void *fp_shim_map(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (address)
		fp_access_make_way(fp_range_at(address, size));

	void *start = FP_REAL(mmap)(address, size, protection, flags, fd, offset);

	if (start == MAP_FAILED && errno == ENOMEM && !(flags & MAP_HUGETLB) &&
	    fp_space_make_room(size))
		start = FP_REAL(mmap)(address, size, protection, flags, fd, offset);
	if (start != MAP_FAILED) {
		fp_locked_mapped(start, size);
		forget_pages(start, size);
	}
	return start;
}
FP_EXPORT __typeof__(mmap) mmap __attribute__((alias("fp_shim_map")));
FP_EXPORT __typeof__(mmap64) mmap64 __attribute__((alias("fp_shim_map")));

FP_EXPORT void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);
	void *target = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(arguments, void *) : NULL;
	va_end(arguments);

	forget_pages(old, old_size);
	if (target)
		fp_access_make_way(fp_range_at(target, size));
	/* Without leave to move, the usual cause is a neighbour. */
	void *start = FP_REAL(mremap)(old, old_size, size, flags, target);
	if (start == MAP_FAILED && errno == ENOMEM && flags & MREMAP_MAYMOVE &&
	    fp_space_make_room(size))
		start = FP_REAL(mremap)(old, old_size, size, flags, target);
	return start;
}

FP_EXPORT void *shmat(int id, const void *address, int flags)
{
	struct shmid_ds segment;

	if (address && shmctl(id, IPC_STAT, &segment) == 0)
		fp_access_make_way(fp_range_at(address, segment.shm_segsz));
	return FP_REAL(shmat)(id, address, flags);
}

FP_EXPORT void *sbrk(intptr_t increment)
{
	void *old = FP_REAL(sbrk)(increment);

	if ((intptr_t)old == -1 && fp_space_make_room((size_t)increment))
		old = FP_REAL(sbrk)(increment);
	return old;
}

FP_EXPORT int mlockall(int flags)
{
	return fp_locked_lock_all(flags);
}

FP_EXPORT int munlockall(void)
{
	return fp_locked_unlock_all();
}

FP_EXPORT int mlock(const void *start, size_t size)
{
	fp_large_expect_locks();
	return FP_REAL(mlock)(start, size) == 0 || fp_locked_excuse(start, size) ? 0 : -1;
}

FP_EXPORT int mlock2(const void *start, size_t size, unsigned flags)
{
	fp_large_expect_locks();
	return FP_REAL(mlock2)(start, size, flags) == 0 || fp_locked_excuse(start, size) ? 0 : -1;
}
