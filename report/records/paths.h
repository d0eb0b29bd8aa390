/* paths.h - read what `fencepost report` is given. */
#ifndef FP_RECORDS_PATHS_H
#define FP_RECORDS_PATHS_H

#include "report/records/read.h"

/* Each of paths, which ends with NULL, is a record file, a JSON report or a directory tree that
 * holds some. A file is read once. A path that gives nothing makes the report unchecked. */
void fp_reader_add_paths(struct fp_reader *reader, struct fp_report *report, char *const *paths);

#endif
