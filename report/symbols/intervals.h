/* intervals.h - sorted address ranges, searched in logarithmic time. */
#ifndef FP_INTERVALS_H
#define FP_INTERVALS_H

#include <glib.h>
#include <stdint.h>

struct fp_interval {
	uint64_t start, end;
	uint64_t value; /* orders intervals of equal start */
};

/* An array of struct fp_interval. Add, then sort, then search. */
GArray *fp_intervals_new(void);
void fp_intervals_add(GArray *intervals, uint64_t start, uint64_t end, uint64_t value);
void fp_intervals_sort(GArray *intervals);

/* How many intervals sort no later than one with this start and value. */
size_t fp_intervals_rank(const GArray *intervals, uint64_t start, uint64_t value);
/* The last interval that starts at or before address, wherever it ends. NULL if there is none. */
const struct fp_interval *fp_intervals_last(const GArray *intervals, uint64_t address);
/* That interval, if it holds address. */
const struct fp_interval *fp_intervals_find(const GArray *intervals, uint64_t address);

#endif
