/* program.h - tell, before a program is executed, whether the library will check it.
 *
 * Context: also between vfork and exec. Never calls malloc; changes errno.
 */
#ifndef FP_EXEC_PROGRAM_H
#define FP_EXEC_PROGRAM_H

#include "lib/options/options.h"

#include <limits.h>

struct fp_program {
	const char *obstacle; /* why it will go unchecked; NULL if there is no known reason */
	bool found;	      /* it could be examined */
	bool refuses_preload; /* the loader would complain, or the program would fail */
	bool excused;	      /* it need not be checked: it is the system's, or skipped */
	char path[PATH_MAX];  /* with an obstacle: the executable, which may be an interpreter */
};

struct fp_exec_target {
	const char *file;
	bool search;	     /* on PATH, as execvp() does */
	const char *preload; /* the LD_PRELOAD that it will get, or NULL */
	/* An obstacle that the caller knows of, and that hides its descendants too; or NULL. */
	const char *obstacle;
};

/* What cannot be executed has no obstacle. */
void fp_program_inspect(struct fp_program *program, const struct fp_exec_target *target,
			const struct fp_options *options);

#endif
