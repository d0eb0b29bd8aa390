/* walk.h - find the whole records in a file that may be damaged. */
#ifndef FP_RECORDS_WALK_H
#define FP_RECORDS_WALK_H

#include "lib/record/format.h"

#include <glib.h>

/* The contents of a record file that others may still be writing, or NULL. */
GMappedFile *fp_records_map(int fd, GError **error);

/* Appends the head of each whole record to heads. bytes is aligned to 8. Returns NULL if no finding
 * can be missing, and otherwise what is wrong with the file. Takes linear time. */
const char *fp_records_walk(const void *bytes, size_t size, GPtrArray *heads);

#endif
