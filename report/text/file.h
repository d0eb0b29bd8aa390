/* file.h - read a text file that the user has named, or one of /proc. */
#ifndef FP_TEXT_FILE_H
#define FP_TEXT_FILE_H

#include <glib.h>

/* Returns text without the mark that some editors put at the start of a file. */
char *fp_skip_byte_order_mark(const char *text);

/* Appends the file, which may be a pipe, to text. Returns 0 or an errno: EFBIG past limit bytes.
 * Reading stops after a zero byte, which no text holds, so that /dev/zero is refused at once. */
int fp_read_text_file(const char *path, size_t limit, GString *text);

/* The contents of /proc/PID/name, for g_free(); or NULL. size may be NULL. */
char *fp_read_proc(int pid, const char *name, size_t *size);

#endif
