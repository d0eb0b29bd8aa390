#include "report/symbols/intervals.h"

static gint compare_spans(gconstpointer left, gconstpointer right)
{
	const struct fp_interval *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->value > b->value) - (a->value < b->value);
}

GArray *fp_intervals_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct fp_interval));
}

void fp_intervals_add(GArray *intervals, uint64_t start, uint64_t end, uint64_t value)
{
	struct fp_interval interval = { start, end, value };

	g_array_append_val(intervals, interval);
}

void fp_intervals_sort(GArray *intervals)
{
	g_array_sort(intervals, compare_spans);
}

size_t fp_intervals_rank(const GArray *intervals, uint64_t start, uint64_t value)
{
	const struct fp_interval key = { .start = start, .value = value };
	size_t low = 0, high = intervals->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_spans(&g_array_index(intervals, struct fp_interval, middle), &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct fp_interval *fp_intervals_last(const GArray *intervals, uint64_t address)
{
	size_t rank = fp_intervals_rank(intervals, address, UINT64_MAX);

	return rank ? &g_array_index(intervals, struct fp_interval, rank - 1) : NULL;
}

const struct fp_interval *fp_intervals_find(const GArray *intervals, uint64_t address)
{
	const struct fp_interval *interval = fp_intervals_last(intervals, address);

	return interval && address < interval->end ? interval : NULL;
}
