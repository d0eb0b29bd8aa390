#include "report/symbols/spans.h"

static gint compare_spans(gconstpointer left, gconstpointer right)
{
	const struct fp_span *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->value > b->value) - (a->value < b->value);
}

GArray *fp_spans_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct fp_span));
}

void fp_spans_add(GArray *spans, uint64_t start, uint64_t end, uint64_t value)
{
	struct fp_span span = { start, end, value };

	g_array_append_val(spans, span);
}

void fp_spans_sort(GArray *spans)
{
	g_array_sort(spans, compare_spans);
}

size_t fp_spans_rank(const GArray *spans, uint64_t start, uint64_t value)
{
	const struct fp_span key = { .start = start, .value = value };
	size_t low = 0, high = spans->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_spans(&g_array_index(spans, struct fp_span, middle), &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct fp_span *fp_spans_last(const GArray *spans, uint64_t address)
{
	size_t rank = fp_spans_rank(spans, address, UINT64_MAX);

	return rank ? &g_array_index(spans, struct fp_span, rank - 1) : NULL;
}

const struct fp_span *fp_spans_find(const GArray *spans, uint64_t address)
{
	const struct fp_span *span = fp_spans_last(spans, address);

	return span && address < span->end ? span : NULL;
}
