#include "lib/heap/large.h"

#include "lib/arch/x86_64/page.h"
#include "lib/heap/events.h"
#include "lib/heap/layout.h"
#include "lib/heap/run.h"
#include "lib/options/options.h"
#include "lib/os/lock.h"
#include "lib/os/memory.h"

#include <sys/mman.h>

/* The latest blocks stay in the queue however large they are. */
enum { ALWAYS_KEPT = 4 };
/* Room before a block. Large ones have large rows, so an index of -1 leads far below them. */
enum { MARGIN = 2048 };
#define LARGEST_KEPT_RESIDENT (4 * FP_MIB)

static struct fp_lock lock;
static struct fp_run_list freed;
static atomic_bool may_be_locked;

struct fp_block fp_run_publish_block(struct fp_run *run, struct fp_range slot, uintptr_t data,
				     size_t size, bool guarded)
{
	fp_single_of(run)->record.status = FP_STATE_BUSY;
	fp_run_publish(run, &(struct fp_span){ .first = slot.start,
					       .records = &fp_single_of(run)->record,
					       .slot_size = slot.end - slot.start,
					       .slots = 1,
					       .kind = FP_SPAN_SINGLE,
					       .guarded = guarded,
					       .data = data,
					       .size = size });
	return fp_span_block(&run->span, 0);
}

/* Makes the rest of a run zero, without touching its whole pages if the kernel will have them back.
 */
static void discard(struct fp_range range)
{
	if (fp_memory_discard(range))
		range.end = fp_align_up(range.start, FP_PAGE);
	fp_bytes_fill(range, 0);
}

bool fp_large_take(const struct fp_request *request, struct fp_block *block)
{
	size_t align = FP_MAX(request->align, MARGIN);
	struct fp_run *run = fp_arena_take(
		&fp_plain_arena, align + request->size + request->spare + FP_MIN_FENCE, true);
	if (!run)
		return false;

	uintptr_t data = fp_align_up(run->start + FP_HEADER_SIZE, align);
	struct fp_range slot = { fp_align_down(data - FP_HEADER_SIZE, FP_PAGE), run->end };
	if (request->zeroed && request->size > FP_FILLED)
		discard((struct fp_range){ data + FP_FILLED, run->end });
	*block = fp_run_publish_block(run, slot, data, request->size, false);
	return true;
}

static void evict(size_t budget, size_t kept)
{
	for (;;) {
		fp_lock_acquire(&lock, FP_RANK_LARGE);
		struct fp_run *run =
			freed.bytes > budget && freed.count > kept ? freed.first : NULL;
		if (run)
			fp_run_list_remove(&freed, run);
		fp_lock_release(&lock);
		if (!run)
			return;

		fp_event_reuse(&run->span, 0, 1);
		fp_arena_give(run);
	}
}

void fp_large_expect_locks(void)
{
	may_be_locked = true;
}

/* A buffer that is allocated in a loop would have all of its pages faulted in each time. One that
 * is larger than any before it is more likely a step in the growth of an array. */
static bool stays_resident(size_t size)
{
	static atomic_size_t largest_freed;

	if (size > FP_MAX(fp_options.quarantine, LARGEST_KEPT_RESIDENT))
		return false;
	if (size <= FP_MAX(largest_freed, FP_FILLED))
		return true;
	largest_freed = size + size / 8;
	return false;
}

void fp_large_put(struct fp_run *run)
{
	if (may_be_locked)
		munlock((void *)run->start, fp_run_size(run));
	if (!stays_resident(run->span.size))
		discard((struct fp_range){ run->span.data + FP_FILLED, run->end });
	fp_lock_acquire(&lock, FP_RANK_LARGE);
	fp_run_list_append(&freed, run);
	fp_lock_release(&lock);
	evict(fp_options.quarantine, ALWAYS_KEPT);
}

void fp_large_flush(void)
{
	evict(0, 0);
}

void fp_large_lock(void)
{
	fp_lock_acquire(&lock, FP_RANK_LARGE);
}

void fp_large_unlock(void)
{
	fp_lock_release(&lock);
}
