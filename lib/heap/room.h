/* room.h - how far the program may go from a pointer. */
#ifndef FP_HEAP_ROOM_H
#define FP_HEAP_ROOM_H

#include "lib/heap/class.h"
#include "lib/heap/layout.h"
#include "lib/pages/span.h"

/* How many bytes from pointer on the program may touch: SIZE_MAX outside the heap, and 0 in a
 * header, a fence, a guard page or a freed block. */
FP_INLINE size_t fp_access_room(const void *pointer)
{
	uintptr_t address = (uintptr_t)pointer;
	struct fp_block block;

	if (!fp_block_at(address, &block))
		return fp_span_at(address) ? 0 : SIZE_MAX;

	size_t offset = address - block.data;
	return block.record->state == FP_STATE_LIVE && offset <= block.size ? block.size - offset
									    : 0;
}

/* For the hot paths: the same or less, and quicker, because it takes a small block's size from the
 * header, which is likelier to be in the cache than the record. A freed slot's header is all fill.
 * Since the program may have damaged the header, no finding may rest on this. */
FP_INLINE size_t fp_access_room_hint(const void *pointer)
{
	uintptr_t address = (uintptr_t)pointer;
	const struct fp_span *span = fp_span_at(address);
	size_t offset, size;

	if (!span)
		return SIZE_MAX;
	if (FP_LIKELY(span->kind == FP_SPAN_SLAB)) {
		uintptr_t slot = span->first + fp_span_index(span, address) * span->slot_size;

		offset = address - slot - FP_HEADER_SIZE;
		size = ((const struct fp_header *)slot)->size;
		if (FP_UNLIKELY(size > FP_SLAB_SIZE))
			return 0;
	} else {
		offset = address - span->data;
		size = span->size;
		if (FP_UNLIKELY(!size || span->records->state != FP_STATE_LIVE))
			return 0;
	}
	return FP_LIKELY(offset < size) ? size - offset : 0;
}

#endif
