/* source.h - the lines of a source file, to show and to recognise after they have moved. */
#ifndef FP_SOURCE_H
#define FP_SOURCE_H

#include "report/symbols/debuginfo.h"

#include <stdint.h>
#include <time.h>

struct fp_source;

/* NULL unless path is a readable, regular file of at most 64 MiB. */
struct fp_source *fp_source_load(const char *path);
/* Takes NULL. */
void fp_source_free(struct fp_source *source);

/* If so, its lines may not be those of a binary that was built at that time. */
bool fp_source_edited_since(const struct fp_source *source, struct timespec time);

/* The line without the space around it, cut short if very long, for g_free(). NULL for none. */
char *fp_source_text(const struct fp_source *source, unsigned line);

/* Tells the statement at place from all others in its function, by its text and not its line
 * number. fp_source_text() has found that line. */
uint64_t fp_source_statement(const struct fp_source *source, const struct fp_place *place);

#endif
