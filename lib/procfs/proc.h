/* proc.h - this process's files in /proc. Never allocates and is no cancellation point. */
#ifndef FP_PROCFS_PROC_H
#define FP_PROCFS_PROC_H

#include "lib/base/base.h"

/* Not /proc/self, which is empty once the main thread has ended. */
#define FP_PROC "/proc/thread-self/"

/* Calls visit with each line, without its newline; a very long one is cut short. False unless the
 * whole file was read. */
bool fp_proc_each_line(const char *path, void (*visit)(const char *line, void *context),
		       void *context);

/* Reads the hexadecimal number at *text, after any blanks, and moves *text past it. */
uintptr_t fp_proc_hex(const char **text);

/* The same for a decimal number, without blanks. */
uint64_t fp_proc_decimal(const char **text);

/* Is a debugger or a tracer attached to this process? */
bool fp_proc_is_traced(void);

#endif
