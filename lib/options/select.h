/* select.h - which executables --only, --skip, --require and --user mean. */
#ifndef FP_OPTIONS_SELECT_H
#define FP_OPTIONS_SELECT_H

#include "lib/options/options.h"

/* An executable's own path, and the path that it was run by: a link to it, or a script. */
struct fp_program_names {
	const char *executable, *invoked; /* either may be NULL */
};

/* Does glob match either? One without a slash is held against the file name, any other against the
 * whole path and each tail of it that starts after a slash. Never calls malloc. */
bool fp_select_matches(const char *glob, struct fp_program_names names);

/* Do --only and --skip leave this program to be checked? */
bool fp_select_wanted(const struct fp_options *options, struct fp_program_names names);

/* Does --user, --only or --require name this module, and so make it the user's? */
bool fp_select_named(const struct fp_options *options, struct fp_program_names names);

#endif
