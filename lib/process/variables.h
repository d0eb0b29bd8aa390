/* variables.h - the environment variables that carry the checks to another program.
 *
 * Context: also between vfork and exec, so what an exec needs lies on the stack. Never calls
 * malloc.
 */
#ifndef FP_PROCESS_VARIABLES_H
#define FP_PROCESS_VARIABLES_H

#include "lib/base/base.h"

/* FENCEPOST_FAILED holds the id of a process that reported a gating finding before an exec. It and
 * those after it change as the process runs, so they replace what an environment has. */
enum fp_variable {
	FP_VAR_PRELOAD,
	FP_VAR_RUN,
	FP_VAR_OPTIONS,
	FP_VAR_FAILED,
	FP_VAR_LIMITS,
	FP_VAR_SECCOMP,
	FP_VAR_COUNT
};

/* Remembers ours, before the program can change them. */
void fp_variables_start(void);

/* From now on, programs are told that this process has failed. */
void fp_variables_fail(void);

/* Its own value, or "". That of LD_PRELOAD is the library's absolute path alone. */
const char *fp_variables_value(enum fp_variable variable);
/* The same as NAME=VALUE, or NULL. */
const char *fp_variables_entry(enum fp_variable variable);

/* What an environment has of ours. */
struct fp_environment {
	char *const *envp; /* may be NULL */
	size_t size;
	const char *values[FP_VAR_COUNT];
	const char *library; /* what to name in LD_PRELOAD; NULL to leave the library out */
	bool other_run;	     /* another fencepost, inside this one, has set it up */
};

struct fp_environment fp_variables_find(char *const *envp);

/* Calls start with the environment, mended, and returns its result. */
bool fp_variables_pass(const struct fp_environment *environment,
		       bool (*start)(char *const *envp, void *context), void *context);

/* NULL if the environment needs no mending; else a shell command that mends it and runs command. */
char *fp_variables_command(const struct fp_environment *environment, const char *command);
void fp_variables_free_command(char *command);

#endif
