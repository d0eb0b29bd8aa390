/* wrappers.h - recognise the functions that only pass a request on to the allocator. */
#ifndef FP_SYMBOLS_WRAPPERS_H
#define FP_SYMBOLS_WRAPPERS_H

#include <stdbool.h>

/* Does the name speak of allocating, duplicating or freeing? Many functions that are no wrappers
 * have such a name (test_realloc, list_free), so their type has to confirm it. NULL does not. */
bool fp_name_suggests_allocator(const char *name);

/* Is it a name that only wrappers have, such as xmalloc, zfree or g_strdup? For a function whose
 * type is unknown. */
bool fp_name_is_wrapper(const char *name);

#endif
