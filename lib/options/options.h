/* options.h - every option, for the command line and FENCEPOST_OPTIONS alike. */
#ifndef FP_OPTIONS_H
#define FP_OPTIONS_H

#include "lib/base/base.h"
#include "lib/finding/kind.h"

enum fp_guard_mode { FP_GUARD_AUTO, FP_GUARD_ALL, FP_GUARD_NONE };
enum fp_guard_side { FP_SIDE_AUTO, FP_SIDE_AFTER, FP_SIDE_BEFORE };
enum fp_guard_method { FP_METHOD_AUTO, FP_METHOD_MADVISE, FP_METHOD_MPROTECT };
enum fp_check_mode { FP_CHECK_AUTO, FP_CHECK_ALL, FP_CHECK_NONE };
enum fp_color { FP_COLOR_AUTO, FP_COLOR_ALWAYS, FP_COLOR_NEVER };

#define FP_MAX_FRAMES 256

/* The values of an option that may be repeated. */
struct fp_list {
	const char **items;
	size_t count;
};

struct fp_options {
	struct fp_list json, sarif, junit, xml, html, massif;
	bool profile;
	bool github, quiet;
	const char *log_file, *records;
	enum fp_color color;
	enum fp_check_mode access;
	bool unset;
	enum fp_guard_mode guard;
	enum fp_guard_side guard_side;
	enum fp_guard_method guard_method;
	bool exact;
	const char *focus; /* hexadecimal digits, at most 32 */
	uint64_t frames, quarantine, fill;
	bool halt_on_error, debug;
	uint64_t break_at;
	struct fp_list only, skip, require, user;
	uint64_t wait;
	bool show_data;
	unsigned leaks, also_shown; /* bit 1 << enum fp_leak_class */
	unsigned show_leaks;	    /* both of those together */
	bool system_leaks, leak_origins;
	struct fp_list system_prefix, suppressions, baseline;
	const char *gen_suppressions, *write_baseline;
	struct fp_list debug_dir;
	uint64_t fail_alloc;
	bool fail_each, thorough;
	uint64_t jobs, rerun_timeout;
	bool as_valgrind;	  /* the run is fencepost-valgrind's */
	bool inline_suppressions; /* its reports have one for each finding */
	const char *rerun_state;  /* how a rerun differs from the first run; the CLI sets it */
	uint64_t error_exitcode;
};

#define FP_OPTIONS_VARIABLE "FENCEPOST_OPTIONS"

struct fp_option_error {
	char text[320];
};

extern FP_HIDDEN const struct fp_options fp_option_defaults;

/* Applies the option at words[0], whose value follows its '=' or is the next word. words ends with
 * NULL, and options points into it. Returns how many words it used, or 0 on error. */
size_t fp_options_apply(struct fp_options *options, const char *const *words,
			struct fp_option_error *error);

/* Applies every option in text, whose words are quoted as in the shell. NULL is empty. */
bool fp_options_parse(struct fp_options *options, const char *text, struct fp_option_error *error);

/* The checked process's own. They hold the defaults until fp_options_load() has run. */
extern FP_HIDDEN struct fp_options fp_options;

/* Reads FENCEPOST_OPTIONS, once; works before libc's constructors, and never calls malloc. A bad
 * option ends the process with status 125. */
void fp_options_load(void);

#endif
