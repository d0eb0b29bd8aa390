/* profile.c - take allocations and frees to the ledger and the timeline.
 *
 * A process with one thread posts each change at once. With more, each thread adds its changes up
 * by stack in a batch of its own, and posts the batch under the lock when its drift, the sum of the
 * bytes that its stacks have gained or lost, passes the slack. An allocation and its free cancel
 * out, so most never get as far as the lock, and the peak is wrong by at most the threads' slack.
 */
#include "lib/profile/profile.h"

#include "lib/heap/thread.h"
#include "lib/options/options.h"
#include "lib/os/lock.h"
#include "lib/os/memory.h"
#include "lib/os/meta.h"
#include "lib/os/scratch.h"
#include "lib/profile/ledger.h"
#include "lib/profile/timeline.h"

#include <sys/single_threaded.h>

enum {
	BATCH_SLOTS = 256,
	BATCH_STACKS = BATCH_SLOTS / 2,
	/* All the threads' slack together is this fraction of the peak. */
	SLACK_FRACTION = 64,
	/* The timeline is sampled when this fraction of the peak has been allocated or freed. */
	SAMPLE_FRACTION = 256,
	/* A small heap would leave no slack at all. So after many allocations, when time matters
	 * more, both amounts are at least this many bytes. */
	LEAST_STEP = 4096,
	ALLOCATIONS_PER_STEP_BYTE = 16,
};

struct entry {
	struct fp_change change;
	fp_stack_id stack;
	bool used;
};

/* Open addressing by stack id. */
struct fp_profile_batch {
	uint64_t drift, slack;
	size_t count;
	uint8_t used[BATCH_STACKS]; /* indexes of entries */
	struct entry entries[BATCH_SLOTS];
};
static_assert(BATCH_SLOTS - 1 <= UINT8_MAX, "an index fits in a byte");

bool fp_profiling;

static struct {
	struct fp_lock lock;
	size_t batches;
	int64_t until_sample; /* bytes yet to be allocated or freed */
	int64_t highest;      /* since the last sample */
	struct fp_ledger ledger;
	struct fp_timeline timeline;
} * profile;

static uint64_t magnitude(int64_t value)
{
	return (uint64_t)(value < 0 ? -value : value);
}

static uint64_t step_for(uint64_t fraction)
{
	uint64_t least = FP_MIN(profile->ledger.allocations / ALLOCATIONS_PER_STEP_BYTE,
				(uint64_t)LEAST_STEP);

	return FP_MAX((uint64_t)profile->ledger.peak_bytes / fraction, least);
}

static FP_NOINLINE void sample(void)
{
	int64_t live = FP_MAX(profile->ledger.live_bytes, 0);

	fp_timeline_sample(&profile->timeline,
			   (struct fp_timeline_interval){ (uint64_t)FP_MAX(profile->highest, live),
							  (uint64_t)live });
	profile->highest = 0;
	profile->until_sample = (int64_t)step_for(SAMPLE_FRACTION);
}

/* Ends a moment in which the ledger changed by so many bytes. */
FP_INLINE void advance(uint64_t moved, bool may_have_grown)
{
	if (may_have_grown) {
		fp_ledger_note_peak(&profile->ledger);
		profile->highest = FP_MAX(profile->highest, profile->ledger.live_bytes);
	}
	profile->until_sample -= (int64_t)moved;
	if (FP_UNLIKELY(profile->until_sample < 0))
		sample();
}

/* The caller holds the lock. */
static void post_batch(struct fp_profile_batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		struct entry *entry = &batch->entries[batch->used[i]];

		fp_ledger_post(&profile->ledger, entry->stack, entry->change);
		*entry = (struct entry){ 0 };
	}
	advance(batch->drift, true);
	batch->count = batch->drift = 0;
	batch->slack = step_for(SLACK_FRACTION * profile->batches);
}

static FP_NOINLINE void flush(struct fp_profile_batch *batch)
{
	/* A signal handler that allocates may have interrupted the holder of the lock. */
	if (fp_lock_any_held())
		return;
	fp_profile_lock();
	post_batch(batch);
	fp_profile_unlock();
}

FP_INLINE void add_to_batch(struct fp_profile_batch *batch, fp_stack_id stack,
			    struct fp_change change)
{
	struct entry *entry = &batch->entries[stack % BATCH_SLOTS];

	while (entry->used && entry->stack != stack)
		entry = &batch->entries[(size_t)(entry - batch->entries + 1) % BATCH_SLOTS];
	if (!entry->used) {
		if (FP_UNLIKELY(batch->count == BATCH_STACKS))
			return;
		batch->used[batch->count++] = (uint8_t)(entry - batch->entries);
		entry->stack = stack;
		entry->used = true;
	}
	batch->drift -= magnitude(entry->change.live.bytes);
	fp_change_add(&entry->change.live, &entry->change.allocated, change);
	batch->drift += magnitude(entry->change.live.bytes);
	if (FP_UNLIKELY(batch->drift > batch->slack || batch->count == BATCH_STACKS))
		flush(batch);
}

/* A batch belongs to the heap's state of a thread, and passes with it to a later thread. */
static FP_COLD void add_without_batch(fp_stack_id stack, struct fp_change change)
{
	struct fp_thread *thread = fp_thread_enter();

	if (thread && !thread->profile) {
		fp_profile_lock();
		thread->profile = fp_meta_alloc(sizeof(*thread->profile));
		profile->batches++;
		fp_profile_unlock();
	}
	if (thread && thread->profile)
		add_to_batch(thread->profile, stack, change);
	fp_thread_leave(thread);
}

FP_INLINE void count(fp_stack_id stack, struct fp_change change)
{
	if (__libc_single_threaded) {
		fp_ledger_post(&profile->ledger, stack, change);
		advance(magnitude(change.live.bytes), change.live.blocks > 0);
	} else if (FP_LIKELY(fp_self->profile)) {
		add_to_batch(fp_self->profile, stack, change);
	} else {
		add_without_batch(stack, change);
	}
}

void *fp_profile_count_allocation(void *data, fp_stack_id stack, size_t size)
{
	/* A leak scan must find the pointer meanwhile, and no copy of it afterwards. In a register
	 * it would be saved to some frame of ours, and stay there. */
	void *volatile parked = data;

	count(stack, (struct fp_change){ { (int64_t)size, 1 }, { size, 1 } });
	data = parked;
	parked = NULL;
	return data;
}

void fp_profile_count_release(fp_stack_id stack, size_t size)
{
	count(stack, (struct fp_change){ .live = { -(int64_t)size, -1 } });
}

void fp_profile_start(void)
{
	if (!fp_options.profile)
		return;
	profile = fp_memory_map(sizeof(*profile));
	if (!profile)
		return;
	fp_timeline_start(&profile->timeline, 0);
	fp_profiling = true;
}

/* Only its owner may post a batch, but the counts in it are missing from the ledger. */
static void add_unposted(const struct fp_profile_batch *batch, struct fp_amount *allocated,
			 size_t stacks)
{
	for (size_t i = 0; i < BATCH_SLOTS; i++) {
		struct entry entry = batch->entries[i];

		if (entry.stack < stacks)
			fp_change_add(&(struct fp_balance){ 0 }, &allocated[entry.stack],
				      entry.change);
	}
}

void fp_profile_record(uint32_t snapshot)
{
	if (!fp_profiling || fp_lock_any_held())
		return;

	size_t stacks = fp_stack_limit();
	struct {
		struct fp_point points[FP_TIMELINE_POINTS];
		struct fp_amount amounts[];
	} * copy;
	size_t size = sizeof(*copy) + 2 * stacks * sizeof(*copy->amounts);

	copy = fp_scratch_alloc(size);
	if (!copy)
		return;

	struct fp_amount *peak = copy->amounts, *allocated = copy->amounts + stacks;
	fp_profile_lock();
	sample();
	size_t points = fp_timeline_read(&profile->timeline, copy->points);
	fp_ledger_read(&profile->ledger, peak, allocated, stacks);
	for (const struct fp_thread *thread = fp_thread_list(); thread; thread = thread->next)
		if (thread->profile)
			add_unposted(thread->profile, allocated, stacks);
	fp_profile_unlock();

	fp_record_timeline(snapshot, copy->points, points);
	fp_record_ranking(snapshot, FP_RANKING_PEAK, peak, stacks);
	fp_record_ranking(snapshot, FP_RANKING_ALLOCATIONS, allocated, stacks);
	fp_scratch_free(copy, size);
}

void fp_profile_lock(void)
{
	if (fp_profiling)
		fp_lock_acquire(&profile->lock, FP_RANK_PROFILE);
}

void fp_profile_unlock(void)
{
	if (fp_profiling)
		fp_lock_release(&profile->lock);
}

void fp_profile_forked(void)
{
	if (!fp_profiling)
		return;
	for (struct fp_thread *thread = fp_thread_list(); thread; thread = thread->next)
		if (thread->profile)
			post_batch(thread->profile);
	fp_ledger_restart(&profile->ledger);
	profile->highest = profile->until_sample = 0;
	fp_timeline_start(&profile->timeline, (uint64_t)FP_MAX(profile->ledger.live_bytes, 0));
}
