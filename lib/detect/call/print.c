#include "lib/detect/call/format.h"

#include "lib/detect/call/copy.h"
#include "lib/detect/call/stored.h"

#include <stdio.h>

int __vsprintf_chk(char *buffer, int flag, size_t limit, const char *format, va_list arguments);
int __vsnprintf_chk(char *buffer, size_t bound, int flag, size_t limit, const char *format,
		    va_list arguments);

static FP_PRINTF(2, 0) int print_as_asked(const struct fp_print *print, const char *format,
					  va_list arguments)
{
	if (print->bounded)
		return __vsnprintf_chk(print->buffer, print->bound, print->flag,
				       print->fortified ? print->limit : FP_UNBOUNDED, format,
				       arguments);
	if (print->fortified)
		return __vsprintf_chk(print->buffer, print->flag, print->limit, format, arguments);
	return vsprintf(print->buffer, format, arguments);
}

static FP_PRINTF(2, 0) bool fits(size_t room, const char *format, va_list arguments)
{
	va_list copy;

	va_copy(copy, arguments);
	int length = vsnprintf(NULL, 0, format, copy);
	va_end(copy);
	return (size_t)length < room;
}

static FP_PRINTF(4, 0) int print_within(struct fp_call *call, const struct fp_print *print,
					size_t room, const char *format, va_list arguments)
{
	size_t bound = print->bounded ? print->bound : FP_UNBOUNDED;
	bool appends = fp_call_format(call, format, arguments, FP_NARROW, print->buffer);

	/* sprintf(s, "%s...", s) works in glibc, but would not with a bound. */
	if (bound <= room || (print->fortified && print->limit < room) ||
	    (appends && !print->bounded && fits(room, format, arguments)))
		return print_as_asked(print, format, arguments);

	int length = __vsnprintf_chk(print->buffer, room, print->flag, room, format, arguments);
	if (length >= 0 && (size_t)length >= room)
		fp_call_report(call, print->buffer, FP_MIN((size_t)length + 1, bound),
			       FP_ACCESS_WRITE);
	else if (print->fortified && print->bounded && bound > print->limit)
		__chk_fail();
	return length;
}

int fp_call_print(struct fp_call *call, const struct fp_print *print, const char *format,
		  va_list arguments)
{
	size_t room = fp_access_room(print->buffer);
	size_t most = print->bounded ? FP_MIN(print->bound, room) : room;
	int length = print_within(call, print, room, format, arguments);

	if (length >= 0)
		fp_call_wrote(call, print->buffer, FP_MIN((size_t)length + 1, most));
	return length;
}
