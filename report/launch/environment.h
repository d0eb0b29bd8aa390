/* environment.h - what a checked program is started with. */
#ifndef FP_LAUNCH_ENVIRONMENT_H
#define FP_LAUNCH_ENVIRONMENT_H

#include "lib/options/options.h"

#include <glib.h>

/* The library that belongs to this command, installed or in the build tree. For g_free(). */
char *fp_find_library(GError **error);

/* The options that checked processes need and that differ from the defaults, as FENCEPOST_OPTIONS
 * takes them. Paths are made absolute. For g_free(). */
char *fp_inherited_options(const struct fp_options *options);

/* The CLI's environment with our variables set. With library NULL, nothing of ours is preloaded.
 * For g_strfreev(). */
char **fp_launch_environment(const struct fp_options *options, const char *library,
			     const char *records);

#endif
