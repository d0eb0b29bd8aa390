/* output.h - digest what a rerun writes to files and sockets, so that runs can be compared. */
#ifndef FP_CONTROL_RERUN_OUTPUT_H
#define FP_CONTROL_RERUN_OUTPUT_H

#include <stddef.h>

/* A system call has sent these bytes to a descriptor. */
void fp_rerun_note_output(int fd, const void *bytes, size_t size);

/* Makes stdio note its output too, which it writes without passing any entry point. */
void fp_rerun_watch_streams(void);

#endif
