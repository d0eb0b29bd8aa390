/* share.h - one file name for all the processes of a run under a bare preload.
 *
 * Each writes its own report, and none may replace what another has found. So a file that holds
 * more than a clean report is marked with the name of the run's tree of processes. The mark is an
 * extended attribute; on a file system that has none, the last report wins.
 */
#ifndef FP_SHARE_H
#define FP_SHARE_H

#include <stdbool.h>
#include <stdio.h>

struct fp_share {
	const char *tree; /* the same for every process of the run, and for no other run */
	int pid;
	bool clean;	 /* the report to be written has nothing to keep */
	bool appendable; /* its format allows one report after another */
};

/* As fopen(path, "w"), and locks the file. But if it is marked, a clean report is dropped, and any
 * other is appended or goes beside it, with the pid before the name's extension. */
FILE *fp_share_open(const char *path, const struct fp_share *share);

#endif
