/* text.h - formatting that neither allocates nor locks, and needs little stack. */
#ifndef FP_BASE_TEXT_H
#define FP_BASE_TEXT_H

#include "lib/base/base.h"

/* Appends to the string in buffer, cutting at size, and returns its new length. Knows %s, %.*s,
 * %c, %%, and %d, %u, %x, %X with a zero-padded width and the l or z modifier. */
size_t fp_text_append(char *buffer, size_t size, const char *format, ...) FP_PRINTF(3, 4);

#endif
