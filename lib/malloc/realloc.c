#include "lib/malloc/realloc.h"

#include "lib/arch/x86_64/page.h"
#include "lib/control/control.h"
#include "lib/control/limit/space.h"
#include "lib/control/sampling.h"
#include "lib/detect/fence/damage.h"
#include "lib/heap/alloc.h"
#include "lib/heap/free.h"
#include "lib/heap/guarded/guarded.h"
#include "lib/heap/heap.h"
#include "lib/heap/shading.h"
#include "lib/heap/user_protected.h"
#include "lib/malloc/alloc.h"
#include "lib/malloc/bypass.h"
#include "lib/malloc/free.h"
#include "lib/malloc/start.h"
#include "lib/profile/profile.h"

#include <errno.h>
#include <string.h>

/* Moving every time is quadratic for a buffer that grows in small steps. So once one is past
 * ALWAYS_MOVED bytes and has moved EAGER_MOVES more times, it gets spare room, and stays while that
 * lasts. */
enum { ALWAYS_MOVED = 4096, EAGER_MOVES = 16, SPARE_FRACTION = 4 };
#define REMAPPED_FROM (128 * FP_KIB)
/* Copying would make a sparse block dense. */
#define NEVER_COPIED_FROM (64 * FP_MIB)

static void *resize_in_place(struct fp_thread *thread, struct fp_block *block,
			     const struct fp_request *request)
{
	size_t kept = FP_MIN(block->size, request->size);

	fp_damage_check_resize(block, request->size, request->stack);
	fp_profile_released(block->record->alloc_stack, block->size);
	void *data = fp_heap_resize(thread, request, block);
	fp_control_allocated(request, block, kept);
	return data;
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
		if (fp_shadow_on)
			fp_shading_carry_over(&block, old->data, kept);
		fp_heap_put(thread, old, request->stack);
	} else {
		kept = 0;
	}

	void *data = fp_heap_finish(thread, request, &block, kept);
	fp_control_allocated(request, &block, kept);
	return data;
}

static void *resize(struct fp_thread *thread, struct fp_block *old, struct fp_request *request)
{
	if (old->record->user_protected)
		fp_user_protected_lift(old);
	request->type = old->record->type;
	if (request->size > ALWAYS_MOVED)
		request->moves = FP_MIN(old->record->moves, EAGER_MOVES) + 1U;

	bool keeps_growing = request->moves > EAGER_MOVES && !fp_sampling_forbids_spare(request);
	if (keeps_growing && old->record->moves > EAGER_MOVES && !old->record->pool &&
	    fp_heap_can_resize(old, request->size))
		return resize_in_place(thread, old, request);
	if (keeps_growing)
		request->spare = request->size / SPARE_FRACTION + FP_MIN_FENCE;

	/* A guarded block's room ends with a page. If that leaves its data where it was within a
	 * page, the pages can be remapped. */
	size_t kept = FP_MIN(old->size, request->size);
	if (kept >= (keeps_growing ? REMAPPED_FROM : NEVER_COPIED_FROM))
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
	if (FP_UNLIKELY(fp_heap_disabled))
		return fp_bypass_realloc(pointer, size);

	int saved = errno;
	struct fp_thread *thread = fp_malloc_enter();
	struct fp_request request = { .size = size, .replaces = pointer, .stack = stack };
	bool admitted = fp_alloc_admit(thread, &request, caller);
	struct fp_release release = { (uintptr_t)pointer, FP_UNSTATED, FP_UNSTATED,
				      FP_FAMILY_MALLOC, request.stack };
	struct fp_block old;
	void *data = NULL;

	bool valid = fp_free_resolve(&release, &old);
	if (admitted)
		data = valid ? resize(thread, &old, &request) : move(thread, NULL, &request);
	if (data)
		fp_profile_allocated(data, request.stack, size);
	fp_thread_leave(thread);
	errno = data ? saved : ENOMEM;
	return data;
}
