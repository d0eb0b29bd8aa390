/* vector.h - growing arrays in fencepost's own memory. Context: as memory.h. */
#ifndef FP_CONTAINER_VECTOR_H
#define FP_CONTAINER_VECTOR_H

#include "lib/base/base.h"

/* All zero is valid: empty. */
struct fp_vector_state {
	size_t capacity; /* in bytes */
	bool failed;	 /* an item was dropped for lack of memory */
};

#define FP_VECTOR(type)                       \
	struct {                              \
		type *items;                  \
		size_t count;                 \
		struct fp_vector_state state; \
	}

/* Makes room for that many items, zeroed when new. False when out of memory. */
#define FP_VECTOR_RESERVE(vector, wanted)                                              \
	(FP_LIKELY((wanted) * sizeof(*(vector)->items) <= (vector)->state.capacity) || \
	 fp_vector_grow(&(vector)->items, &(vector)->state, (wanted) * sizeof(*(vector)->items)))

#define FP_VECTOR_PUSH(vector, ...)                                       \
	do {                                                              \
		if (FP_VECTOR_RESERVE(vector, (vector)->count + 1))       \
			(vector)->items[(vector)->count++] = __VA_ARGS__; \
	} while (0)

#define FP_VECTOR_FREE(vector) fp_vector_free((vector)->items, &(vector)->state)

/* For the macros. items is the address of the member. */
bool fp_vector_grow(void *items, struct fp_vector_state *state, size_t size);
void fp_vector_free(void *items, const struct fp_vector_state *state);

struct fp_pair {
	uintptr_t key, value;
};

/* Sorts by key, in linear time. False when out of memory. */
bool fp_pairs_sort(struct fp_pair *pairs, size_t count);

#endif
