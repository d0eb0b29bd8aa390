/* names.h - the names under which Valgrind and we may know one function.
 *
 * Results are interned in the given chunk, so equal names are equal pointers.
 */
#ifndef FP_SUPPRESS_NAMES_H
#define FP_SUPPRESS_NAMES_H

#include <glib.h>
#include <stdbool.h>

#define FP_MAX_ALIASES 2

/* Whether all of text matches a pattern with * and ?. Takes at most the product of the lengths. */
bool fp_glob(const char *pattern, const char *text);
/* As LeakSanitizer has it, with * alone. text may be NULL. */
bool fp_glob_stars(const char *pattern, const char *text);

/* Without what varies between builds: symbol version, clone suffix and template arguments. */
const char *fp_name_stem(GStringChunk *strings, const char *name);

/* What glibc's aliases of a function have in common: "__GI___strdup" gives "strdup". */
const char *fp_name_key(GStringChunk *strings, const char *stem);

/* What else Valgrind may show for the entry point or libc function with this key. NULL-ended. */
const char *const *fp_name_aliases(const char *key);

/* Whether the function with this key runs before main() or a thread's own function. */
bool fp_name_is_startup(const char *key);

#endif
