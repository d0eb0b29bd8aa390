/* system.h - the system-module rule. Never calls malloc; changes errno. */
#ifndef FP_OPTIONS_SYSTEM_H
#define FP_OPTIONS_SYSTEM_H

#include "lib/options/options.h"

/* Does path lie under a --system-prefix? */
bool fp_system_prefixed(const struct fp_options *options, const char *path);

/* That, or is it a file without debug information in a system directory, or part of a toolchain
 * elsewhere? path has no links. */
bool fp_system_file(const struct fp_options *options, const char *path);

#endif
