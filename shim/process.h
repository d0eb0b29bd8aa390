/* process.h - how the entry points for start-up, fork and exit meet. */
#ifndef FP_SHIM_PROCESS_H
#define FP_SHIM_PROCESS_H

#include <stdbool.h>

/* Each registers handlers with libc. Being the first to, ours run after all others at exit, and
 * closest to the system call in fork. */
void fp_shim_watch_exit(void);
void fp_shim_watch_fork(void);

/* Our _exit(), which a call by that name would not reach from inside the library. */
_Noreturn void fp_shim_exit(int status);

/* Bracket a fork that runs no handlers. */
void fp_shim_before_fork(void);
void fp_shim_after_fork(bool in_child);

struct fp_caller;
int fp_shim_execve(const struct fp_caller *caller, const char *path, char *const *argv,
		   char *const *envp);

/* Between these two, no other thread forks. The second takes the address of the first's result, so
 * that it can serve as a clean-up. */
bool fp_shim_delay_fork(void);
void fp_shim_allow_fork(const bool *delayed);

/* Notes the process's id, in case a seccomp filter forbids asking. Call it before the first filter
 * is installed, and in the first thread of a process that is born with one. */
void fp_shim_note_process(void);

/* Makes the system call seccomp or prctl for the program. */
long fp_shim_may_filter(long number, long a, long b, long c, long d, long e);

#endif
