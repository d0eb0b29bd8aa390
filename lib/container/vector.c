#include "lib/container/vector.h"

#include "lib/os/scratch.h"

#include <string.h>

enum { FIRST_CAPACITY = 512 };

bool fp_vector_grow(void *items, struct fp_vector_state *state, size_t size)
{
	size_t capacity = FP_MAX(FP_MAX(size, 2 * state->capacity), FIRST_CAPACITY);
	void *grown = state->failed ? NULL : fp_scratch_alloc(capacity);
	void *old;

	if (!grown) {
		state->failed = true;
		return false;
	}
	memcpy(&old, items, sizeof(old));
	if (old)
		memcpy(grown, old, state->capacity);
	fp_vector_free(old, state);
	memcpy(items, &grown, sizeof(grown));
	state->capacity = capacity;
	return true;
}

void fp_vector_free(void *items, const struct fp_vector_state *state)
{
	fp_scratch_free(items, state->capacity);
}

enum { DIGIT_BITS = 6, DIGITS = 1 << DIGIT_BITS }; /* few, so that the counters suit any stack */

static void sort_by_digit(const struct fp_pair *from, struct fp_pair *to, size_t count,
			  unsigned shift)
{
	size_t next[DIGITS + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		next[(from[i].key >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
}

bool fp_pairs_sort(struct fp_pair *pairs, size_t count)
{
	uintptr_t varying = 0;
	bool sorted = true;

	for (size_t i = 1; i < count; i++) {
		varying |= pairs[i].key ^ pairs[0].key;
		sorted &= pairs[i - 1].key <= pairs[i].key;
	}
	if (sorted)
		return true;

	struct fp_pair *spare = fp_scratch_alloc(count * sizeof(*pairs));
	if (!spare)
		return false;

	struct fp_pair *from = pairs, *to = spare;
	while (varying) {
		unsigned shift = (unsigned)__builtin_ctzl(varying);
		struct fp_pair *emptied = from;

		sort_by_digit(from, to, count, shift);
		from = to;
		to = emptied;
		varying &= ~((uintptr_t)(DIGITS - 1) << shift);
	}
	if (from == spare)
		memcpy(pairs, spare, count * sizeof(*pairs));
	fp_scratch_free(spare, count * sizeof(*pairs));
	return true;
}
