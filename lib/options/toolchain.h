/* toolchain.h - compilers and interpreters that are installed outside the system's directories.
 *
 * People install their own programs in the same places, so a directory alone proves nothing. A file
 * counts if a package manager lists it, or if it has its usual name in the tree of a known
 * toolchain. Never calls malloc; changes errno.
 */
#ifndef FP_OPTIONS_TOOLCHAIN_H
#define FP_OPTIONS_TOOLCHAIN_H

#include "lib/base/base.h"

/* path is absolute and has no links. */
bool fp_toolchain_owns(const char *path);
/* Is it part of a binary wheel that Python got from an index? */
bool fp_in_published_wheel(const char *path);

#endif
