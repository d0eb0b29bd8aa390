/* preload.h - our entry in LD_PRELOAD. Nothing here calls malloc. */
#ifndef FP_EXEC_PRELOAD_H
#define FP_EXEC_PRELOAD_H

#include "lib/base/base.h"

#define FP_PRELOAD_VARIABLE "LD_PRELOAD"
#define FP_PRELOAD_SEPARATORS " :"
#define FP_LIBRARY_NAME "libfencepost.so"

/* Does list name a copy of the library, by a path that works from any directory? */
bool fp_preload_has_library(const char *list);

/* Appends library, unless it is NULL, and then every entry of list that is no copy of it. list
 * may be NULL. As fp_text_append(); the two lengths and a separator are room enough. */
void fp_preload_append(char *buffer, size_t size, const char *library, const char *list);

#endif
