/* stderr.h - find the standard error that a process started with, for a report of its own.
 *
 * By then descriptor 2 may be closed, or be one of the program's files. All calls preserve errno.
 */
#ifndef FP_PROCESS_STDERR_H
#define FP_PROCESS_STDERR_H

/* Notes which file it is. */
void fp_stderr_start(void);

/* The program is about to close descriptor 2: keeps a copy under a high number. */
void fp_stderr_closing(void);

/* Drops that copy. A daemon must not hold its starter's pipe open. */
void fp_stderr_forked(void);

/* A new descriptor for it, or -1. */
int fp_stderr_open(void);
void fp_stderr_close(int fd);

/* Prints "fencepost: " and parts, which end with NULL, there as one line. */
void fp_stderr_say(const char *const *parts);

#endif
