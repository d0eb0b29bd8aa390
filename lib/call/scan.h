/* scan.h - check the strings that the scanf family has stored. */
#ifndef FP_CALL_SCAN_H
#define FP_CALL_SCAN_H

#include "lib/call/call.h"

#include <stdarg.h>

/* How much these calls store is known only afterwards, when they have returned assigned. A string
 * that has run out of its block is reported, unless a guard page has caught it, and is then cut. */
void fp_call_scanned(const struct fp_call *call, const char *format, va_list arguments,
		     int assigned);

#endif
