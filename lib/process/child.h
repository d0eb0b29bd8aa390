/* child.h - carry the checks over to the programs that this process starts.
 *
 * Context: also between vfork and exec, so what an exec needs lies on the stack. Never calls
 * malloc.
 */
#ifndef FP_PROCESS_CHILD_H
#define FP_PROCESS_CHILD_H

#include "lib/base.h"

/* Remembers the library's path and our variables, before the program can change them. */
void fp_child_start(void);

/* Absolute. */
const char *fp_child_library(void);
/* The entry of FENCEPOST_OPTIONS that this process started with, or NULL. */
const char *fp_child_options(void);

struct fp_child {
	const char *file;
	bool search; /* on PATH */
	char *const *envp;
	/* Executes it with this environment. If that returns, true means a process was spawned. */
	bool (*start)(char *const *envp, void *context);
	void *context;
	bool replaces; /* this process */
};

/* Calls child->start, with our variables put back if they are missing, and records a program that
 * will go unchecked. Leaves errno as that call does. */
void fp_child_run(const struct fp_child *child);

/* For system() and popen(), which take no environment: NULL if the process's own will do, or else a
 * command that restores our variables and then runs this one. Preserves errno. */
char *fp_child_command(const char *command);
void fp_child_command_free(char **command);

/* Call before the process becomes this user, so that its programs can still reach the records. */
void fp_child_admit(unsigned user);

#endif
