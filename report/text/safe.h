/* safe.h - make a program's bytes fit to show. */
#ifndef FP_SAFE_H
#define FP_SAFE_H

#include <glib.h>

/* Appends text as one line of valid UTF-8 that a terminal and XML 1.0 take literally. Control
 * characters (tab and newline too), direction overrides, non-characters and invalid bytes become
 * \xNN. Markup is left for the format to escape. NULL appends nothing. */
void fp_append_safe(GString *out, const char *text);
/* How many bytes at the start of text that leaves as they are. */
size_t fp_safe_length(const char *text);

/* The safe text as a new string, for g_free(). */
char *fp_safe(const char *text);

/* Appends word, or the NULL-ended argv, safe as above and quoted where a shell needs it. */
void fp_append_word(GString *out, const char *word);
void fp_append_command(GString *out, const char *const *argv);

#endif
