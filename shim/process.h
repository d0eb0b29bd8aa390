/* process.h - how the entry points for start-up, fork and exit meet. */
#ifndef FP_SHIM_PROCESS_H
#define FP_SHIM_PROCESS_H

/* Each registers handlers with libc. Being the first to, ours run after all others at exit, and
 * closest to the system call in fork. */
void fp_shim_watch_exit(void);
void fp_shim_watch_fork(void);

/* Our _exit(), which a call by that name would not reach from inside the library. */
_Noreturn void fp_shim_exit(int status);

#endif
