#include "lib/heap/access.h"

#include "lib/detect/describe.h"
#include "lib/detect/guard/opened.h"
#include "lib/heap/layout.h"

#include <errno.h>

/* Reported calls that are under way in this thread. */
static _Thread_local unsigned excuses;

bool fp_access_is_excused(void)
{
	return excuses;
}

/* The block that pointer was most likely derived from. */
static bool block_near(uintptr_t pointer, struct fp_block *block)
{
	if (!fp_block_at(pointer, block))
		return false;

	/* Nobody works back from a block that is not there. */
	struct fp_block previous;
	if (block->span->kind == FP_SPAN_SLAB && block->record->state != FP_STATE_LIVE &&
	    (pointer < block->data || !block->record->request) &&
	    fp_block_at(fp_block_extent(block).start - 1, &previous) &&
	    previous.record->state == FP_STATE_LIVE)
		*block = previous;
	return true;
}

void fp_describe_pointer(struct fp_finding *finding, const void *pointer)
{
	struct fp_block block;

	if (block_near((uintptr_t)pointer, &block))
		fp_describe_block(finding, &block);
}

void fp_access_report(const void *pointer, size_t size, enum fp_access access,
		      const struct fp_caller *caller)
{
	int saved = errno;
	char message[FP_MESSAGE_SIZE];
	struct fp_block block;
	bool known = block_near((uintptr_t)pointer, &block);
	struct fp_finding finding = { .detected = FP_DETECTED_CALL,
				      .access = access,
				      .access_size = size,
				      .address = (uintptr_t)pointer + fp_access_room(pointer),
				      .error = fp_stack_capture(caller) };

	fp_describe_access(&finding, known ? &block : NULL, message);
	fp_record_finding(&finding);
	excuses++;
	errno = saved;
}

void fp_access_done(const void *pointer, size_t size)
{
	int saved = errno;
	uintptr_t ends[] = { (uintptr_t)pointer, (uintptr_t)pointer + size };

	for (size_t i = 0; i < FP_COUNT(ends); i++) {
		struct fp_span *span = fp_span_at(ends[i]);
		if (span && span->guarded)
			fp_guard_close_again(fp_run_of(span));
	}
	excuses--;
	errno = saved;
}
