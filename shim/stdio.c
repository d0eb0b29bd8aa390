/* stdio.c - entry points of stdio's unformatted input and output. */
#include "shim/checked.h"

#include "lib/detect/call/object.h"
#include "lib/detect/call/transfer.h"
#include "lib/malloc/getline.h"

#include <stdio.h>

/* Begins the body of a call on `stream`. */
#define UNLESS_CLOSED(failure)              \
	if (fp_call_refuses(&call, stream)) \
	return failure

#define PUT(name, unit)                                                           \
	FP_FORWARDED(int, name, (const unit *text, FILE *stream), (text, stream), \
		     UNLESS_CLOSED(EOF);                                          \
		     fp_call_text(&call, text, FP_UNBOUNDED, sizeof(*text)))

PUT(fputs, char)
PUT(fputs_unlocked, char)
PUT(fputws, wchar_t)
PUT(fputws_unlocked, wchar_t)
FP_FORWARDED(int, puts, (const char *text), (text), fp_call_string(&call, text))
FP_FORWARDED(void, perror, (const char *text), (text), fp_call_string(&call, text))

#define WRITE(name)                                                                             \
	FP_CHECKED(size_t, name, (const void *buffer, size_t size, size_t count, FILE *stream), \
		   UNLESS_CLOSED(0);                                                            \
		   buffer = fp_call_sends(&call, buffer, size * count);                         \
		   count = FP_REAL(name)(buffer, size, count, stream);                          \
		   fp_call_outputs(&call, buffer, size * count); return count)

WRITE(fwrite)
WRITE(fwrite_unlocked)

/* Into a stand-in it reads bytes, so that the count includes those of a partial item. */
#define READ_AS(name, parameters, ...)                                       \
	FP_CHECKED(size_t, name, parameters, UNLESS_CLOSED(0);               \
		   void *into = fp_call_offers(&call, buffer, size * count); \
		   size_t item = into == buffer ? size : 1;                  \
		   size_t items = into == buffer ? count : size * count;     \
		   items = FP_REAL(name)(__VA_ARGS__, item, items, stream);  \
		   fp_call_stored(&call, into, items * item);                \
		   return into == buffer ? items : items / size)
#define READ(name)                                                                           \
	READ_AS(name, (void *buffer, size_t size, size_t count, FILE *stream), into)         \
	READ_AS(__##name##_chk,                                                              \
		(void *buffer, size_t limit, size_t size, size_t count, FILE *stream), into, \
		fp_call_limit(&call, into, limit))

READ(fread)
READ(fread_unlocked)

#define GET_AS(name, unit, parameters, ...)                                                    \
	FP_CHECKED(unit *, name, parameters, UNLESS_CLOSED(NULL);                              \
		   unit *into =                                                                \
			   fp_call_offers_text(&call, buffer, FP_MAX(bound, 0), sizeof(unit)); \
		   return FP_REAL(name)(__VA_ARGS__, bound, stream) ? buffer : NULL)
#define GET(name, unit)                                                                            \
	GET_AS(name, unit, (unit * buffer, int bound, FILE *stream), into)                         \
	GET_AS(__##name##_chk, unit, (unit * buffer, size_t limit, int bound, FILE *stream), into, \
	       fp_call_limit(&call, into, limit))

GET(fgets, char)
GET(fgets_unlocked, char)
GET(fgetws, wchar_t)
GET(fgetws_unlocked, wchar_t)

#define GET_DELIMITED(name)                                                            \
	FP_UNLESS_OVERRIDDEN(ssize_t, name,                                            \
			     (char **line, size_t *size, int delimiter, FILE *stream), \
			     UNLESS_CLOSED(-1);                                        \
			     return fp_call_read_line(&call, line, size, delimiter, stream))

GET_DELIMITED(getdelim)
GET_DELIMITED(__getdelim)
FP_UNLESS_OVERRIDDEN(ssize_t, getline, (char **line, size_t *size, FILE *stream), UNLESS_CLOSED(-1);
		     return fp_call_read_line(&call, line, size, '\n', stream))
