/* scanf.c - entry points of the scanf family. */
#include "shim/checked.h"

#include "lib/detect/call/object.h"
#include "lib/detect/call/scan.h"

#include <stdio.h>

#define SCAN(name, list_name, parameters, passed, input, stream)                                 \
	FP_VARIADIC(name, list_name, parameters, fp_call_string(&call, input);                   \
		    fp_call_string(&call, format); va_list targets; va_copy(targets, arguments); \
		    int result = fp_call_refuses(&call, stream)                                  \
					 ? EOF                                                   \
					 : FP_LIBC(list_name)(FP_LIST passed, arguments);        \
		    fp_call_scanned(&call, format, targets, result); va_end(targets))

/* glibc has a set for each edition of C that changed a conversion. */
#define EDITION(prefix)                                                                 \
	SCAN(prefix##scanf, prefix##vscanf, (const char *format), (format), NULL, NULL) \
	SCAN(prefix##fscanf, prefix##vfscanf, (FILE * stream, const char *format),      \
	     (stream, format), NULL, stream)                                            \
	SCAN(prefix##sscanf, prefix##vsscanf, (const char *input, const char *format),  \
	     (input, format), input, NULL)

EDITION(__isoc99_)
/* From glibc 2.38 on, which may be newer than the one that we were built with. */
EDITION(__isoc23_)
