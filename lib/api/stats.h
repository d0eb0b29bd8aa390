/* stats.h - the heap's usage, in the forms that programs ask for. */
#ifndef FP_API_STATS_H
#define FP_API_STATS_H

#include "lib/finding/usage.h"

#include <malloc.h>
#include <stdio.h>

/* The usage now, kept off the stack because it is large. NULL when out of memory. */
struct fp_usage *fp_stats_take(void);
void fp_stats_drop(struct fp_usage *usage);

/* As fencepost_stats(). The structure comes zeroed. */
struct fencepost_stats;
int fp_stats_fill(struct fencepost_stats *stats);

/* As mallinfo2(), malloc_stats() and malloc_info(). "In use" is the bytes asked for. */
struct mallinfo2 fp_stats_mallinfo(void);
void fp_stats_print(FILE *stream);
int fp_stats_print_xml(FILE *stream);

#endif
