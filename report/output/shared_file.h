/* shared_file.h - one file name for all the processes of a run under a bare preload.
 *
 * Each writes its own report, and none may replace what another has found. So a file that holds
 * more than a clean report is tagged with the name of the run's tree of processes. The tag is an
 * extended attribute; on a file system that has none, the last report wins.
 */
#ifndef FP_SHARED_FILE_H
#define FP_SHARED_FILE_H

#include <stdbool.h>
#include <stdio.h>

struct fp_pending_report {
	const char *tree; /* the same for every process of the run, and for no other run */
	int pid;
	bool clean;	 /* the report to be written has nothing to keep */
	bool appendable; /* its format allows one report after another */
};

/* As fopen(path, "w"), and locks the file. But if it is tagged, a clean report is dropped, and any
 * other is appended or goes beside it, with the pid before the name's extension. */
FILE *fp_shared_file_open(const char *path, const struct fp_pending_report *pending);

#endif
