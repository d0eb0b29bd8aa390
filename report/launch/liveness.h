/* liveness.h - what /proc says of a process that a record names. */
#ifndef FP_REPORT_LAUNCH_LIVENESS_H
#define FP_REPORT_LAUNCH_LIVENESS_H

#include <stdbool.h>

struct fp_liveness {
	int pid;      /* in our own PID namespace; 0 if the process has gone */
	bool at_work; /* running, or waiting for the disk */
	bool listens; /* it has a handler for requests, which would otherwise kill it */
};

/* pid is as the process knows itself. It must map the file at records, unless that is NULL: its id
 * may have been used again. With elsewhere, it is also sought in other PID namespaces. */
struct fp_liveness fp_liveness_of(int pid, const char *records, bool elsewhere);
/* Does any process whose mappings we may read map that file? */
bool fp_liveness_any(const char *records);

#endif
