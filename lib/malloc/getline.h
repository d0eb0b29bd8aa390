/* getline.h - check the buffer that getline() is given. */
#ifndef FP_MALLOC_GETLINE_H
#define FP_MALLOC_GETLINE_H

#include "lib/detect/call/call.h"

#include <stdio.h>

/* Does the whole work of getdelim(). A line that fits in *size but not in its block is reported
 * and cut. */
ssize_t fp_call_read_line(const struct fp_call *call, char **line, size_t *size, int delimiter,
			  FILE *stream);

#endif
