#include "lib/heap/alloc.h"

#include "lib/heap/events.h"
#include "lib/heap/large.h"
#include "lib/heap/layout.h"
#include "lib/heap/shading.h"
#include "lib/options/options.h"

#include <string.h>

/* A block that is aligned to a page gets its own pages, as the program may protect them. */
static unsigned class_for(const struct fp_request *request)
{
	size_t padding = request->align > FP_MIN_ALIGN ? request->align - FP_MIN_ALIGN : 0;

	return request->align >= FP_PAGE ? FP_CLASSES
					 : fp_class_of(request->size + request->spare + padding);
}

static bool take_slot(struct fp_thread *thread, unsigned size_class,
		      const struct fp_request *request, struct fp_block *block)
{
	struct fp_bin *bin = &thread->cache.bins[size_class];
	if (!fp_cache_make_slot(&thread->cache, size_class))
		return false;

	struct fp_slot slot = *fp_bin_at(bin, bin->head++);
	struct fp_span *span = fp_span_at(slot.start);
	size_t index = fp_span_index(span, slot.start);

	fp_event_reuse(span, index, index + 1);
	slot.record->status = FP_STATE_BUSY;
	FP_ORDER_STORES();
	*block = (struct fp_block){ fp_align_up(slot.start + FP_HEADER_SIZE,
						FP_MAX(request->align, 1)),
				    request->size, slot.record, span };
	return true;
}

bool fp_heap_take(struct fp_thread *thread, const struct fp_request *request,
		  const struct fp_guard_plan *plan, struct fp_block *block)
{
	if (plan && fp_guard_take(request, plan, block)) {
		thread->guarded_blocks++;
		return true;
	}

	unsigned size_class = class_for(request);
	return size_class < FP_CLASSES ? take_slot(thread, size_class, request, block)
				       : fp_large_take(request, block);
}

/* Writes the record, still BUSY, and fills the data from an offset on. */
static void init_record(struct fp_thread *thread, const struct fp_request *request,
			const struct fp_block *block, size_t offset)
{
	struct fp_block_record record = { .size = (uint16_t)request->size,
					  .moves = request->moves,
					  .request = request->number };

	record.status = thread->live_status;
	record.state = FP_STATE_BUSY;
	record.family = request->family;
	if (request->type)
		record.type = request->type;
	record.align_shift = request->align ? FP_MAX(fp_log2(request->align), 1) : 0;
	record.alloc_stack = request->stack;
	*block->record = record;

	/* Beyond the filled part, a zeroed block has been given fresh pages. */
	memset((void *)(block->data + offset), request->zeroed ? 0 : (int)fp_options.fill,
	       FP_MIN(block->size - offset, FP_FILLED));
	if (!request->zeroed && block->size > FP_FILLED)
		fp_bytes_fill(fp_block_filled_tail(block, offset), (uint8_t)fp_options.fill);
	if (fp_shadow_on)
		fp_shading_allocated(block, offset, request->zeroed);
	fp_thread_count_alloc(thread, &thread->cache.bins[fp_class_of(block->size)], block->size);
	if (block->size > FP_SLAB_SIZE)
		fp_thread_settle(thread);
}

static void *make_live(const struct fp_block *block)
{
	struct fp_block_record record = *block->record;

	record.state = FP_STATE_LIVE;
	return fp_event_live(block->record, record.status, block->data);
}

void *fp_heap_finish(struct fp_thread *thread, const struct fp_request *request,
		     const struct fp_block *block, size_t kept)
{
	init_record(thread, request, block, kept);
	fp_block_write_fences(block);
	if (fp_shadow_on)
		fp_shading_surround(block);
	return make_live(block);
}

bool fp_heap_can_resize(const struct fp_block *block, size_t size)
{
	size_t capacity = fp_block_extent(block).start + block->span->slot_size - block->data;

	return size + FP_MIN_FENCE <= capacity && size >= capacity / 2;
}

void *fp_heap_resize(struct fp_thread *thread, const struct fp_request *request,
		     struct fp_block *block)
{
	uintptr_t old_end = block->data + block->size;
	uintptr_t new_end = block->data + request->size;
	uintptr_t fenced = fp_block_extent(block).end;
	size_t kept = FP_MIN(block->size, request->size);

	block->record->state = FP_STATE_BUSY;
	FP_ORDER_STORES();
	thread->live_bytes -= (int64_t)block->size;
	fp_event_resized(block, request->size);
	init_record(thread, request, block, kept);

	struct fp_range fence = { new_end, fp_block_extent(block).end };
	if (new_end > old_end)
		fence.start = FP_MAX(fence.start, fenced);
	else
		fence.end = FP_MIN(fence.end, old_end);
	fp_bytes_fill(fence, FP_FILL_FENCE);
	fp_block_write_header(block);
	if (fp_shadow_on)
		fp_shading_resized(block, old_end - block->data);
	return make_live(block);
}
