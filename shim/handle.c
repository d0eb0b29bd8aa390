/* handle.c - entry points that take a FILE or a DIR, and no buffer. */
#include "shim/checked.h"

#include "lib/detect/call/object.h"
#include "lib/process/stderr.h"

#include <dirent.h>
#include <stdio.h>

/* If `handle` has been closed, the call returns failure. */
#define ON_HANDLE(type, name, parameters, arguments, failure)                            \
	FP_CHECKED_UNLESS(type, name, parameters, arguments, fp_handle_is_plain(handle), \
			  if (fp_call_handle_is_stale(&call, handle)) return failure)
#define ON_STREAM(type, name, failure) ON_HANDLE(type, name, (FILE * handle), (handle), failure)
#define ON_DIRECTORY(type, name, failure) ON_HANDLE(type, name, (DIR * handle), (handle), failure)
#define TAKES_CHARACTER(name) ON_HANDLE(int, name, (int c, FILE *handle), (c, handle), EOF)
#define SEEKS(name, type) \
	ON_HANDLE(int, name, (FILE * handle, type offset, int whence), (handle, offset, whence), -1)

FP_CHECKED_UNLESS(int, fclose, (FILE * stream), (stream),
		  stream != stderr && fp_handle_is_plain(stream), {
			  if (fp_call_refuses(&call, stream))
				  return EOF;
			  if (stream == stderr)
				  fp_stderr_closing();
		  })
ON_STREAM(int, feof, 1)
ON_STREAM(int, feof_unlocked, 1)
ON_STREAM(int, ferror, 1)
ON_STREAM(int, ferror_unlocked, 1)
ON_STREAM(int, fflush, EOF)
ON_STREAM(int, fflush_unlocked, EOF)
ON_STREAM(int, fgetc, EOF)
ON_STREAM(int, fgetc_unlocked, EOF)
ON_STREAM(int, fileno, -1)
ON_STREAM(int, fileno_unlocked, -1)
ON_STREAM(int, getc, EOF)
ON_STREAM(int, getc_unlocked, EOF)
ON_STREAM(int, pclose, -1)
ON_STREAM(long, ftell, -1)
ON_STREAM(off_t, ftello, -1)
ON_STREAM(off64_t, ftello64, -1)
ON_STREAM(void, clearerr, )
ON_STREAM(void, clearerr_unlocked, )
ON_STREAM(void, flockfile, )
ON_STREAM(void, funlockfile, )
ON_STREAM(void, rewind, )
TAKES_CHARACTER(fputc)
TAKES_CHARACTER(fputc_unlocked)
TAKES_CHARACTER(putc)
TAKES_CHARACTER(putc_unlocked)
TAKES_CHARACTER(ungetc)
SEEKS(fseek, long)
SEEKS(fseeko, off_t)
SEEKS(fseeko64, off64_t)
ON_HANDLE(int, setvbuf, (FILE * handle, char *buffer, int mode, size_t size),
	  (handle, buffer, mode, size), EOF)

ON_DIRECTORY(int, closedir, -1)
ON_DIRECTORY(int, dirfd, -1)
ON_DIRECTORY(long, telldir, -1)
ON_DIRECTORY(struct dirent *, readdir, NULL)
ON_DIRECTORY(struct dirent64 *, readdir64, NULL)
ON_DIRECTORY(void, rewinddir, )
ON_HANDLE(void, seekdir, (DIR * handle, long place), (handle, place), )
