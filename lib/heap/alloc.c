#include "lib/heap/alloc.h"

#include "lib/arch/x86_64/order.h"
#include "lib/arch/x86_64/page.h"
#include "lib/base/text.h"
#include "lib/control/limit/space.h"
#include "lib/control/rerun/rerun.h"
#include "lib/control/sampling.h"
#include "lib/detect/describe.h"
#include "lib/detect/fence/damage.h"
#include "lib/heap/guarded/guarded.h"
#include "lib/heap/large.h"
#include "lib/heap/layout.h"
#include "lib/heap/recent.h"
#include "lib/malloc/bypass.h"
#include "lib/options/options.h"

#include <errno.h>
#include <string.h>

/* A kernel that overcommits would grant more, but the span map takes a 2,048th of that for real. */
#define IMPOSSIBLE ((size_t)1 << 42)

void fp_misuse_bad_argument(const char *message, const struct fp_caller *caller)
{
	if (fp_bypassed)
		return;
	fp_options_load();
	fp_record_finding(&(struct fp_finding){ .kind = FP_KIND_BAD_ARGUMENT,
						.detected = FP_DETECTED_CALL,
						.advisory = true,
						.message = message,
						.error = fp_stack_capture(caller) });
}

FP_COLD static void report_negative(size_t size, const struct fp_caller *caller)
{
	char message[FP_MESSAGE_SIZE] = "";

	fp_text_append(message, sizeof(message), "request for a negative size, %zd",
		       (ptrdiff_t)size);
	fp_misuse_bad_argument(message, caller);
}

bool fp_alloc_admit(struct fp_thread *thread, struct fp_request *request,
		    const struct fp_caller *caller)
{
	if (!request->stack)
		request->stack = fp_stack_capture(caller);
	if (request->size > PTRDIFF_MAX)
		report_negative(request->size, caller);
	return thread && fp_request_admit(thread, request, caller) && request->size < IMPOSSIBLE &&
	       request->align < IMPOSSIBLE;
}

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
	struct fp_range bytes = { slot.start, slot.start + span->slot_size };
	if (FP_UNLIKELY(fp_bytes_unlike(bytes, FP_FILL_FREED).start)) {
		*block = fp_span_block(span, fp_span_index(span, slot.start));
		fp_damage_report(block, FP_DETECTED_SCAN, 0);
	}
	slot.record->status = FP_STATE_BUSY;
	FP_ORDER_STORES();
	*block = (struct fp_block){ fp_align_up(slot.start + FP_HEADER_SIZE,
						FP_MAX(request->align, 1)),
				    request->size, slot.record, span };
	return true;
}

static bool take_unguarded(struct fp_thread *thread, const struct fp_request *request,
			   struct fp_block *block)
{
	unsigned size_class = class_for(request);

	return size_class < FP_CLASSES ? take_slot(thread, size_class, request, block)
				       : fp_large_take(request, block);
}

bool fp_alloc_take(struct fp_thread *thread, const struct fp_request *request,
		   struct fp_block *block)
{
	struct fp_guard_plan plan;

	if (fp_sampling_plan(request, &plan) && fp_guard_take(request, &plan, block)) {
		thread->guarded_blocks++;
		return true;
	}
	if (take_unguarded(thread, request, block))
		return true;
	return fp_space_make_room(request->size) && take_unguarded(thread, request, block);
}

void fp_alloc_furnish(struct fp_thread *thread, const struct fp_request *request,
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
	fp_span_date(block->span, request->number);

	/* Beyond the filled part, a zeroed block has been given fresh pages. */
	if (FP_UNLIKELY(fp_rerun_state) && !request->zeroed)
		fp_rerun_fill(request, block, offset);
	else
		memset((void *)(block->data + offset), request->zeroed ? 0 : (int)fp_options.fill,
		       FP_MIN(block->size - offset, FP_FILLED));
	fp_thread_count_alloc(thread, &thread->cache.bins[fp_class_of(block->size)], block->size);
	if (block->size > FP_SLAB_SIZE)
		fp_thread_settle(thread);
}

void *fp_alloc_finish(const struct fp_block *block)
{
	struct fp_block_record record = *block->record;

	record.state = FP_STATE_LIVE;
	return fp_alloc_commit(block->record, record.status, block->data);
}

void *fp_alloc_general(struct fp_request *request, const struct fp_caller *caller)
{
	if (FP_UNLIKELY(fp_bypassed))
		return fp_bypass_alloc(request);

	int saved = errno;
	struct fp_thread *thread = fp_thread_enter();
	struct fp_block block;
	void *data = NULL;

	if (fp_alloc_admit(thread, request, caller) && fp_alloc_take(thread, request, &block)) {
		fp_alloc_furnish(thread, request, &block, 0);
		fp_block_write_fences(&block);
		data = fp_alloc_finish(&block);
	}
	fp_thread_leave(thread);
	errno = data ? saved : ENOMEM;
	return data;
}

void *fp_malloc_aligned(size_t size, size_t align, enum fp_family family,
			const struct fp_caller *caller)
{
	return fp_alloc_general(
		&(struct fp_request){ .size = size, .align = align, .family = family }, caller);
}
