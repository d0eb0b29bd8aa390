/* array.h - a growing array that is read without a lock.
 *
 * All zero is empty. Writers need a lock of the owner's. Context: as memory.h.
 */
#ifndef FP_CONTAINER_ARRAY_H
#define FP_CONTAINER_ARRAY_H

#include "lib/base/base.h"

#include <stdatomic.h>

/* Elements that never move, with ids from 1. Each part is twice as long as the one before. */
#define FP_ARRAY_FIRST_SHIFT 5

struct fp_array {
	_Atomic uint32_t count;
	char *parts[32];
};

FP_INLINE unsigned fp_array_part(uint32_t id)
{
	return 31U - (unsigned)__builtin_clz((id >> FP_ARRAY_FIRST_SHIFT) + 1);
}

FP_INLINE void *fp_array_at(const struct fp_array *array, uint32_t id, size_t element_size)
{
	unsigned part = fp_array_part(id);
	uint32_t first = ((1U << part) - 1) << FP_ARRAY_FIRST_SHIFT;

	return array->parts[part] + (id - first) * element_size;
}

/* Appends a copy of element and returns its id, or 0 when out of memory. */
uint32_t fp_array_add(struct fp_array *array, const void *element, size_t element_size);

#endif
