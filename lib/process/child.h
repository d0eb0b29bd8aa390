/* child.h - carry the checks over to the programs that this process starts.
 *
 * Context: also between vfork and exec. Never calls malloc.
 */
#ifndef FP_PROCESS_CHILD_H
#define FP_PROCESS_CHILD_H

#include "lib/base/base.h"

#include <sys/types.h>

struct fp_child {
	const char *file;
	bool search; /* on PATH */
	char *const *envp;
	/* Executes it with this environment. If that returns, true means a process was spawned. */
	bool (*start)(char *const *envp, void *context);
	void *context;
	bool replaces;	      /* this process */
	const pid_t *spawned; /* or else where start leaves the new one's id, if it learns it */
};

/* Calls child->start, with our variables put back if they are missing, and records a program that
 * will go unchecked. Leaves errno as that call does. */
void fp_child_run(const struct fp_child *child);

/* For system() and popen(), which take no environment: NULL if the process's own will do, or else a
 * command that restores our variables and then runs this one. For
 * fp_variables_free_command(). Preserves errno. */
char *fp_child_command(const char *command);

/* Call before the process becomes this user, so that its programs can still reach the records. */
void fp_child_admit(uid_t user);

#endif
