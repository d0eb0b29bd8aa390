#include "lib/malloc/realloc.h"

#include "lib/arch/x86_64/order.h"
#include "lib/arch/x86_64/page.h"
#include "lib/control/limit/space.h"
#include "lib/control/sampling.h"
#include "lib/detect/fence/damage.h"
#include "lib/heap/alloc.h"
#include "lib/heap/free.h"
#include "lib/heap/guarded/guarded.h"
#include "lib/heap/layout.h"
#include "lib/heap/user_protected.h"
#include "lib/malloc/bypass.h"

#include <errno.h>
#include <string.h>

enum { SPARE_FRACTION = 4 };
#define REMAPPED_FROM (128 * FP_KIB)
/* Copying would make a sparse block dense. */
#define NEVER_COPIED_FROM (64 * FP_MIB)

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

	size_t kept = FP_MIN(block->size, request->size);
	block->record->state = FP_STATE_BUSY;
	FP_ORDER_STORES();
	thread->live_bytes -= (int64_t)block->size;
	block->size = request->size;
	if (block->span->kind == FP_SPAN_SINGLE)
		block->span->size = block->size;
	fp_alloc_furnish(thread, request, block, kept);

	struct fp_range fence = { new_end, fp_block_extent(block).end };
	if (new_end > old_end)
		fence.start = FP_MAX(fence.start, fenced);
	else
		fence.end = FP_MIN(fence.end, old_end);
	fp_bytes_fill(fence, FP_FILL_FENCE);
	fp_block_write_header(block);
	return fp_alloc_finish(block);
}

/* old is NULL after a bad pointer: the program then goes on with a fresh block. */
static void *move(struct fp_thread *thread, const struct fp_block *old, struct fp_request *request)
{
	struct fp_block block;

	if (!fp_alloc_take(thread, request, &block)) {
		request->spare = 0;
		if (!fp_alloc_take(thread, request, &block))
			return NULL;
	}

	size_t kept = old ? FP_MIN(old->size, request->size) : 0;
	if (old && fp_free_begin(thread, old, kept, request->stack)) {
		if (kept < REMAPPED_FROM || !fp_guard_hand_over(old, &block, kept))
			memcpy((void *)block.data, (const void *)old->data, kept);
		fp_free_finish(thread, old, request->stack);
	}
	fp_alloc_furnish(thread, request, &block, kept);
	fp_block_write_fences(&block);
	return fp_alloc_finish(&block);
}

static void *resize(struct fp_thread *thread, struct fp_block *old, struct fp_request *request)
{
	if (old->record->user_protected)
		fp_user_protected_lift(old);
	request->type = old->record->type;
	request->moves = FP_MIN(old->record->moves, FP_EAGER_MOVES) + 1U;

	bool restless = request->moves > FP_EAGER_MOVES && !fp_sampling_forbids_spare(request);
	if (restless && can_stay(old, request->size))
		return resize_in_place(thread, old, request);
	if (restless)
		request->spare = request->size / SPARE_FRACTION + FP_MIN_FENCE;

	/* A guarded block's room ends with a page. If that leaves its data where it was within a
	 * page, the pages can be remapped. */
	size_t kept = FP_MIN(old->size, request->size);
	if (kept >= (restless ? REMAPPED_FROM : NEVER_COPIED_FROM))
		request->spare += -(old->data + request->size + request->spare) % FP_PAGE;

	void *data = move(thread, old, request);
	/* glibc never holds both of two large blocks, so a limit must not count both. */
	if (!data && kept > FP_SLAB_SIZE && fp_space_adjust(kept)) {
		data = move(thread, old, request);
		fp_space_make_room(0);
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
	struct fp_request request = { .size = size, .replaces = pointer, .stack = stack };
	bool admitted = fp_alloc_admit(thread, &request, caller);
	struct fp_release release = { (uintptr_t)pointer, FP_UNSTATED, FP_UNSTATED,
				      FP_FAMILY_MALLOC, request.stack };
	struct fp_block old;
	void *data = NULL;

	bool valid = fp_free_resolve(&release, &old);
	if (admitted)
		data = valid ? resize(thread, &old, &request) : move(thread, NULL, &request);
	fp_thread_leave(thread);
	errno = data ? saved : ENOMEM;
	return data;
}
