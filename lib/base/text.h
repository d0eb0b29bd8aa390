/* text.h - string routines that neither allocate nor lock, and need little stack. */
#ifndef FP_BASE_TEXT_H
#define FP_BASE_TEXT_H

#include "lib/base/base.h"

#include <stdarg.h>

/* Appends to the string in buffer, cutting at size, and returns its new length. Knows %s, %.*s,
 * %c, %%, and %d, %u, %x, %X with a zero-padded width and the l or z modifier. */
size_t fp_text_append(char *buffer, size_t size, const char *format, ...) FP_PRINTF(3, 4);
size_t fp_text_append_list(char *buffer, size_t size, const char *format, va_list list)
	FP_PRINTF(3, 0);

bool fp_text_starts_with(const char *text, const char *prefix);
/* Does path lie somewhere below directory? Only the text is compared. */
bool fp_path_is_under(const char *path, const char *directory);

/* Reads at most that many hexadecimal digits at *text, and moves *text past them. */
uint64_t fp_text_hex(const char **text, size_t most);

#endif
