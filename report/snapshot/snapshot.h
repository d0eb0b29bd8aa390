/* snapshot.h - have a running process check itself, and read what it finds. */
#ifndef FP_SNAPSHOT_H
#define FP_SNAPSHOT_H

#include "lib/options/options.h"
#include "report/records/read.h"

/* pid is as the user typed it: a process under fencepost, or a fencepost that is running one. Any
 * other process is refused before it is sent anything. reader fills report. */
bool fp_snapshot_take(struct fp_reader *reader, struct fp_report *report,
		      const struct fp_options *options, const char *pid, GError **error);

#endif
