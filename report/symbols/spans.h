/* spans.h - sorted address ranges, searched in logarithmic time. */
#ifndef FP_SPANS_H
#define FP_SPANS_H

#include <glib.h>
#include <stdint.h>

struct fp_span {
	uint64_t start, end;
	uint64_t value; /* orders spans of equal start */
};

/* An array of struct fp_span. Add, then sort, then search. */
GArray *fp_spans_new(void);
void fp_spans_add(GArray *spans, uint64_t start, uint64_t end, uint64_t value);
void fp_spans_sort(GArray *spans);

/* How many spans sort no later than one with this start and value. */
size_t fp_spans_rank(const GArray *spans, uint64_t start, uint64_t value);
/* The last span that starts at or before address, wherever it ends. NULL if there is none. */
const struct fp_span *fp_spans_last(const GArray *spans, uint64_t address);
/* That span, if it holds address. */
const struct fp_span *fp_spans_find(const GArray *spans, uint64_t address);

#endif
