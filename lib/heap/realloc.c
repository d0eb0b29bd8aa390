#include "lib/heap/realloc.h"

#include "lib/guard/policy.h"
#include "lib/heap/alloc.h"
#include "lib/heap/bypass.h"
#include "lib/heap/damage.h"
#include "lib/heap/free.h"
#include "lib/heap/layout.h"
#include "lib/heap/shield.h"

#include <errno.h>
#include <string.h>

enum { SPARE_FRACTION = 4 };

static bool can_stay(const struct fp_block *block, size_t size)
{
	size_t capacity = fp_block_extent(block).start + block->span->slot_size - block->data;

	return block->record->moves > FP_EAGER_MOVES && !block->record->pool &&
	       size + FP_MIN_FENCE <= capacity && size >= capacity / 2;
}

/* Touches only what changes: the rest of the fence is checked when the block is freed. */
static void *resize_in_place(struct fp_thread *thread, struct fp_block *block,
			     const struct fp_request *request)
{
	uintptr_t old_end = block->data + block->size;
	uintptr_t new_end = block->data + request->size;
	uintptr_t fenced = fp_block_extent(block).end;
	struct fp_range absorbed = { old_end, FP_MIN(FP_MAX(new_end, old_end + 1), fenced) };

	if (fp_block_front_damage(block).start || fp_bytes_unlike(absorbed, FP_FILL_FENCE).start)
		fp_damage_report(block, FP_DETECTED_FREE, request->stack);

	struct fp_block_record record = fp_alloc_record(thread, request);
	block->record->state = FP_STATE_BUSY;
	FP_BARRIER();
	*block->record = record;
	thread->live_bytes -= (int64_t)block->size;
	block->size = request->size;
	if (block->span->kind == FP_SPAN_LONE)
		block->span->size = block->size;

	uintptr_t extent_end = fp_block_extent(block).end;
	if (new_end > old_end) {
		fp_alloc_fill(request, block, old_end - block->data);
		fp_bytes_fill((struct fp_range){ FP_MAX(new_end, fenced), extent_end },
			      FP_FILL_FENCE);
	} else {
		fp_bytes_fill((struct fp_range){ new_end, FP_MIN(old_end, extent_end) },
			      FP_FILL_FENCE);
	}
	fp_block_write_header(block);
	fp_thread_count_alloc(thread, &thread->cache.bins[fp_class_of(block->size)], block->size);
	record.state = FP_STATE_LIVE;
	return fp_alloc_commit(block->record, record.status, block->data);
}

static void *resize(struct fp_thread *thread, struct fp_block *old, struct fp_request *request)
{
	if (old->record->shielded)
		fp_shield_lift(old);
	request->type = old->record->type;
	request->moves = FP_MIN(old->record->moves, FP_EAGER_MOVES) + 1U;
	if (request->moves > FP_EAGER_MOVES && !fp_policy_forbids_spare(request)) {
		if (can_stay(old, request->size))
			return resize_in_place(thread, old, request);
		request->spare = request->size / SPARE_FRACTION + FP_MIN_FENCE;
	}

	/* To the program the two blocks are one, which the peak counts once. */
	thread->live_bytes -= (int64_t)old->size;
	void *data = fp_alloc_place(thread, request);
	if (!data && request->spare) {
		request->spare = 0;
		data = fp_alloc_place(thread, request);
	}
	thread->live_bytes += (int64_t)old->size;
	if (data) {
		size_t kept = FP_MIN(old->size, request->size);
		memcpy(data, (const void *)old->data, kept);
		fp_free_block(thread, old, kept, request->stack);
	}
	return data;
}

void *fp_realloc_general(void *pointer, size_t size, fp_stack_id stack,
			 const struct fp_caller *caller)
{
	if (FP_UNLIKELY(fp_bypassed))
		return fp_bypass_realloc(pointer, size);

	int saved = errno;
	struct fp_thread *thread = fp_thread_enter();
	struct fp_request request = { .size = size, .stack = stack };
	bool admitted = fp_alloc_admit(thread, &request, caller);
	struct fp_release release = { (uintptr_t)pointer, FP_UNSTATED, FP_UNSTATED,
				      FP_FAMILY_MALLOC, request.stack };
	struct fp_block old;
	void *data = NULL;

	/* After a bad pointer the program goes on with a fresh block. */
	if (!fp_free_resolve(&release, &old))
		data = admitted ? fp_alloc_place(thread, &request) : NULL;
	else if (admitted)
		data = resize(thread, &old, &request);
	fp_thread_leave(thread);
	errno = data ? saved : ENOMEM;
	return data;
}
