/* printf.c - entry points of the printf family. */
#include "shim/checked.h"

#include "lib/detect/call/format.h"
#include "lib/detect/call/object.h"

#include <stdio.h>

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

#define TO_STREAM(name, list_name, parameters, passed, stream)                       \
	FP_VARIADIC(name, list_name, parameters,                                     \
		    fp_call_format(&call, format, arguments, sizeof(*format), NULL); \
		    int result = fp_call_refuses(&call, stream)                      \
					 ? -1                                        \
					 : FP_LIBC(list_name)(FP_LIST passed, arguments))

TO_STREAM(printf, vprintf, (const char *format), (format), NULL)
TO_STREAM(fprintf, vfprintf, (FILE * stream, const char *format), (stream, format), stream)
TO_STREAM(dprintf, vdprintf, (int fd, const char *format), (fd, format), NULL)
TO_STREAM(wprintf, vwprintf, (const wchar_t *format), (format), NULL)
TO_STREAM(fwprintf, vfwprintf, (FILE * stream, const wchar_t *format), (stream, format), stream)
TO_STREAM(__printf_chk, __vprintf_chk, (int flag, const char *format), (flag, format), NULL)
TO_STREAM(__fprintf_chk, __vfprintf_chk, (FILE * stream, int flag, const char *format),
	  (stream, flag, format), stream)
TO_STREAM(__dprintf_chk, __vdprintf_chk, (int fd, int flag, const char *format), (fd, flag, format),
	  NULL)
TO_STREAM(__wprintf_chk, __vwprintf_chk, (int flag, const wchar_t *format), (flag, format), NULL)
TO_STREAM(__fwprintf_chk, __vfwprintf_chk, (FILE * stream, int flag, const wchar_t *format),
	  (stream, flag, format), stream)

#define TO_LOG(name, list_name, parameters, passed)                               \
	FP_VARIADIC_AS(void, , name, list_name, parameters,                       \
		       fp_call_format(&call, format, arguments, FP_NARROW, NULL); \
		       FP_LIBC(list_name)(FP_LIST passed, arguments))

TO_LOG(syslog, vsyslog, (int priority, const char *format), (priority, format))
TO_LOG(__syslog_chk, __vsyslog_chk, (int priority, int flag, const char *format),
       (priority, flag, format))

/* These allocate, and users' suppressions name them in that stack. So unless there is a finding,
 * the call goes on to the same function and not to its va_list form. */
#define ALLOCATING(name, list_name, parameters, passed, fortified)                           \
	int name(FP_LIST parameters, ...);                                                   \
	FP_FORWARDED(int, list_name, (FP_LIST parameters, va_list arguments),                \
		     (FP_LIST passed, arguments),                                            \
		     fp_call_format(&call, format, arguments, FP_NARROW, NULL))              \
	__attribute__((used)) static struct fp_onward before_##name(va_list arguments)       \
	{                                                                                    \
		FP_CALL(#name);                                                              \
		char **text = va_arg(arguments, char **);                                    \
		__attribute__((unused)) int flag = (fortified) ? va_arg(arguments, int) : 0; \
		const char *format = va_arg(arguments, const char *);                        \
		fp_call_format(&call, format, arguments, FP_NARROW, NULL);                   \
		if (!call.repair_count)                                                      \
			return (struct fp_onward){ .function = (void *)FP_REAL(name) };      \
		return (struct fp_onward){ .result = FP_REAL(list_name)(FP_LIST passed,      \
									arguments) };        \
	}                                                                                    \
	FP_FORWARD_VARIADIC(name, before_##name);

ALLOCATING(asprintf, vasprintf, (char **text, const char *format), (text, format), false)
ALLOCATING(__asprintf_chk, __vasprintf_chk, (char **text, int flag, const char *format),
	   (text, flag, format), true)

/* The trailing arguments are members of a struct fp_print. */
#define TO_BUFFER(name, list_name, parameters, ...)                                              \
	FP_VARIADIC(name, list_name, parameters,                                                 \
		    int result = fp_call_print(&call, &(struct fp_print){ __VA_ARGS__ }, format, \
					       arguments))

TO_BUFFER(sprintf, vsprintf, (char *buffer, const char *format), .buffer = buffer)
TO_BUFFER(snprintf, vsnprintf, (char *buffer, size_t bound, const char *format), .buffer = buffer,
	  .bounded = true, .bound = bound)
TO_BUFFER(__sprintf_chk, __vsprintf_chk, (char *buffer, int flag, size_t limit, const char *format),
	  .buffer = buffer, .fortified = true, .flag = flag, .limit = limit)
TO_BUFFER(__snprintf_chk, __vsnprintf_chk,
	  (char *buffer, size_t bound, int flag, size_t limit, const char *format),
	  .buffer = buffer, .bounded = true, .bound = bound, .fortified = true, .flag = flag,
	  .limit = limit)

#define TO_WIDE_BUFFER(name, list_name, parameters, passed)                      \
	FP_VARIADIC(name, list_name, parameters,                                 \
		    fp_call_format(&call, format, arguments, FP_WIDE, NULL);     \
		    buffer = fp_call_offers_text(&call, buffer, bound, FP_WIDE); \
		    int result = FP_LIBC(list_name)(FP_LIST passed, arguments))

TO_WIDE_BUFFER(swprintf, vswprintf, (wchar_t * buffer, size_t bound, const wchar_t *format),
	       (buffer, bound, format))
TO_WIDE_BUFFER(__swprintf_chk, __vswprintf_chk,
	       (wchar_t * buffer, size_t bound, int flag, size_t limit, const wchar_t *format),
	       (buffer, bound, flag, fp_call_limit(&call, buffer, limit), format))
