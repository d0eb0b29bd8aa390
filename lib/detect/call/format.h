/* format.h - check what the printf family reads and writes. */
#ifndef FP_DETECT_CALL_FORMAT_H
#define FP_DETECT_CALL_FORMAT_H

#include "lib/detect/call/call.h"

#include <stdarg.h>

/* Checks the format and its %s, %ls and %n arguments, as far as it knows the conversions. Leaves
 * arguments as they are. Returns whether sought, if not NULL, is one of the strings. */
bool fp_call_format(struct fp_call *call, const void *format, va_list arguments,
		    enum fp_width width, const void *sought);

/* The destination of one of the sprintf family. */
struct fp_print {
	char *buffer;
	bool bounded, fortified;
	size_t bound;
	int flag; /* these two as a fortified caller states them */
	size_t limit;
};

/* Does the whole work of the call. Output that does not fit in its block is reported and cut. */
int fp_call_print(struct fp_call *call, const struct fp_print *print, const char *format,
		  va_list arguments) FP_PRINTF(3, 0);

#endif
