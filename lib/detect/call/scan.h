/* scan.h - check what the scanf family has stored. */
#ifndef FP_DETECT_CALL_SCAN_H
#define FP_DETECT_CALL_SCAN_H

#include "lib/detect/call/call.h"

#include <stdarg.h>

/* How much these calls store is known only afterwards, when they have returned assigned. A store
 * outside its block is reported, unless a guard page has caught it, and a string is then cut. */
void fp_call_scanned(const struct fp_call *call, const char *format, va_list arguments,
		     int assigned);

#endif
