#include "lib/container/array.h"

#include "lib/os/meta.h"

#include <string.h>

uint32_t fp_array_add(struct fp_array *array, const void *element, size_t element_size)
{
	uint32_t id = array->count + 1;
	unsigned part = fp_array_part(id);

	if (!array->parts[part])
		array->parts[part] = fp_meta_alloc(element_size << (part + FP_ARRAY_FIRST_SHIFT));
	if (!array->parts[part])
		return 0;
	memcpy(fp_array_at(array, id, element_size), element, element_size);
	atomic_store_explicit(&array->count, id, memory_order_release);
	return id;
}
