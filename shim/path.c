/* path.c - entry points that take a path, which the kernel would silently refuse on a guard page.
 */
#include "shim/checked.h"

#include "lib/detect/access/access.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

#define PATH(type, name, parameters, arguments) \
	FP_FORWARDED(type, name, parameters, arguments, fp_call_string(&call, path))
#define PATH_ALONE(name) PATH(int, name, (const char *path), (path))
#define PATH_AND(name, type) PATH(int, name, (const char *path, type value), (path, value))
#define PATH_AT(name, type) \
	PATH(int, name, (int directory, const char *path, type value), (directory, path, value))
#define PATH_AT_FLAGS(name, type)                                                 \
	PATH(int, name, (int directory, const char *path, type value, int flags), \
	     (directory, path, value, flags))

PATH_ALONE(chdir)
PATH_ALONE(chroot)
PATH_ALONE(remove)
PATH_ALONE(rmdir)
PATH_ALONE(unlink)
PATH_AND(access, int)
PATH_AND(chmod, mode_t)
PATH_AND(creat, mode_t)
PATH_AND(creat64, mode_t)
PATH_AND(mkdir, mode_t)
PATH_AND(mkfifo, mode_t)
PATH_AND(statvfs, struct statvfs *)
PATH_AND(statvfs64, struct statvfs64 *)
PATH_AND(truncate, off_t)
PATH_AND(truncate64, off64_t)
PATH_AND(utime, const struct utimbuf *)
PATH_AT(mkdirat, mode_t)
PATH_AT(unlinkat, int)
PATH_AT_FLAGS(faccessat, int)
PATH_AT_FLAGS(fchmodat, mode_t)
PATH(int, utimes, (const char *path, const struct timeval times[2]),
     (path, fp_call_reads(&call, times, 2 * sizeof(*times))))
PATH(int, utimensat, (int directory, const char *path, const struct timespec times[2], int flags),
     (directory, path, fp_call_reads(&call, times, 2 * sizeof(*times)), flags))
FP_FORWARDED(int, futimens, (int fd, const struct timespec times[2]),
	     (fd, fp_call_reads(&call, times, 2 * sizeof(*times))), )
PATH(int, chown, (const char *path, uid_t user, gid_t group), (path, user, group))
PATH(int, lchown, (const char *path, uid_t user, gid_t group), (path, user, group))
PATH(int, fchownat, (int directory, const char *path, uid_t user, gid_t group, int flags),
     (directory, path, user, group, flags))
PATH(int, mkstemp, (char *path), (path))
PATH(int, mkstemp64, (char *path), (path))
PATH(char *, mkdtemp, (char *path), (path))
PATH(DIR *, opendir, (const char *path), (path))

#define TWO_STRINGS(type, name, parameters, arguments)                               \
	FP_FORWARDED(type, name, parameters, arguments, fp_call_string(&call, path); \
		     fp_call_string(&call, other))
#define PATH_AND_STRING(type, name) \
	TWO_STRINGS(type, name, (const char *path, const char *other), (path, other))
#define REOPENS(name)                                                                  \
	TWO_STRINGS(FILE *, name, (const char *path, const char *other, FILE *stream), \
		    (path, other, stream))

PATH_AND_STRING(int, link)
PATH_AND_STRING(int, rename)
PATH_AND_STRING(int, symlink)
REOPENS(freopen)
REOPENS(freopen64)
TWO_STRINGS(int, linkat, (int from, const char *path, int to, const char *other, int flags),
	    (from, path, to, other, flags))
TWO_STRINGS(int, renameat, (int from, const char *path, int to, const char *other),
	    (from, path, to, other))
TWO_STRINGS(int, renameat2, (int from, const char *path, int to, const char *other, unsigned flags),
	    (from, path, to, other, flags))
TWO_STRINGS(int, symlinkat, (const char *path, int to, const char *other), (path, to, other))

static int opened(int fd, const char *path, int flags)
{
	if (fd >= 0 && (flags & O_ACCMODE) != O_RDONLY)
		fp_access_opened(path);
	return fd;
}

/* The second is what a fortified program calls if it has no mode to give. */
#define OPENS(name, parameters, arguments)                                                    \
	FP_CHECKED(int, name, (FP_LIST parameters, int flags, ...), va_list rest;             \
		   va_start(rest, flags);                                                     \
		   mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0;         \
		   va_end(rest); fp_call_string(&call, path);                                 \
		   return opened(FP_REAL(name)(FP_LIST arguments, flags, mode), path, flags)) \
	FP_CHECKED(int, __##name##_2, (FP_LIST parameters, int flags),                        \
		   fp_call_string(&call, path);                                               \
		   return opened(FP_REAL(__##name##_2)(FP_LIST arguments, flags), path, flags))

OPENS(open, (const char *path), (path))
OPENS(open64, (const char *path), (path))
OPENS(openat, (int directory, const char *path), (directory, path))
OPENS(openat64, (int directory, const char *path), (directory, path))

#define STATUS(name, parameters, arguments)                                         \
	FP_FORWARDED(int, name, parameters, arguments, fp_call_string(&call, path); \
		     status = fp_call_writes(&call, status, sizeof(*status)))
#define STATUSES(suffix)                                                                       \
	STATUS(stat##suffix, (const char *path, struct stat##suffix *status), (path, status))  \
	STATUS(lstat##suffix, (const char *path, struct stat##suffix *status), (path, status)) \
	STATUS(fstatat##suffix,                                                                \
	       (int directory, const char *path, struct stat##suffix *status, int flags),      \
	       (directory, path, status, flags))                                               \
	FP_FORWARDED(int, fstat##suffix, (int fd, struct stat##suffix *status), (fd, status),  \
		     status = fp_call_writes(&call, status, sizeof(*status)))

STATUSES()
STATUSES(64)
STATUS(statx, (int directory, const char *path, int flags, unsigned mask, struct statx *status),
       (directory, path, flags, mask, status))

#define READS_LINK(name, parameters, arguments)                            \
	FP_CHECKED(ssize_t, name, parameters, fp_call_string(&call, path); \
		   buffer = fp_call_offers(&call, buffer, bound);          \
		   ssize_t result = FP_REAL(name) arguments;               \
		   fp_call_stored(&call, buffer, FP_MAX(result, 0)); return result)

READS_LINK(readlink, (const char *path, char *buffer, size_t bound), (path, buffer, bound))
READS_LINK(__readlink_chk, (const char *path, char *buffer, size_t bound, size_t limit),
	   (path, buffer, bound, fp_call_limit(&call, buffer, limit)))
READS_LINK(readlinkat, (int directory, const char *path, char *buffer, size_t bound),
	   (directory, path, buffer, bound))
READS_LINK(__readlinkat_chk,
	   (int directory, const char *path, char *buffer, size_t bound, size_t limit),
	   (directory, path, buffer, bound, fp_call_limit(&call, buffer, limit)))

/* Without a buffer, these allocate their result. */
#define GIVES_PATH(name, parameters, arguments, path, bound)                          \
	FP_CHECKED(char *, name, parameters, fp_call_string(&call, path);             \
		   char *into = fp_call_offers_text(&call, buffer, bound, FP_NARROW); \
		   char *result = FP_REAL(name) arguments;                            \
		   return result == into ? buffer : result)

GIVES_PATH(getcwd, (char *buffer, size_t bound), (into, bound), NULL, bound)
GIVES_PATH(__getcwd_chk, (char *buffer, size_t bound, size_t limit),
	   (into, bound, fp_call_limit(&call, into, limit)), NULL, bound)
GIVES_PATH(realpath, (const char *path, char *buffer), (path, into), path, PATH_MAX)
GIVES_PATH(__realpath_chk, (const char *path, char *buffer, size_t limit),
	   (path, into, fp_call_limit(&call, into, limit)), path, PATH_MAX)

#define OPENS_STREAM(name)                                                                \
	FP_CHECKED(FILE *, name, (const char *path, const char *mode),                    \
		   fp_call_string(&call, path);                                           \
		   fp_call_string(&call, mode); FILE *stream = FP_REAL(name)(path, mode); \
		   if (stream && strpbrk(mode, "wa+")) fp_access_opened(path); return stream)

OPENS_STREAM(fopen)
OPENS_STREAM(fopen64)
