#include "lib/heap/thread.h"

#include "lib/options/options.h"
#include "lib/os/lock.h"
#include "lib/os/meta.h"

#include <pthread.h>

static struct fp_thread nobody;
_Thread_local struct fp_thread *fp_self = &nobody;
static _Thread_local bool departed;

static struct {
	struct fp_lock lock;
	struct fp_thread *all, *idle;
	uint32_t last_id;
	pthread_key_t key;
	bool has_key;
} threads;

static _Atomic int64_t live_bytes, peak_bytes;

static void retire(struct fp_thread *thread)
{
	fp_self = &nobody;
	fp_thread_settle(thread);
	fp_cache_count_threads(-1);
	fp_lock_acquire(&threads.lock, FP_RANK_THREADS);
	thread->next_idle = threads.idle;
	threads.idle = thread;
	fp_lock_release(&threads.lock);
}

static void depart(void *thread)
{
	departed = true;
	retire(thread);
	fp_stack_thread_exit();
}

static struct fp_thread *find_state(void)
{
	struct fp_thread *thread = threads.idle;

	if (thread) {
		threads.idle = thread->next_idle;
		return thread;
	}
	thread = fp_meta_alloc(sizeof(*thread));
	if (thread) {
		thread->cache.shard = fp_slab_next_shard();
		thread->next = threads.all;
		threads.all = thread;
	}
	return thread;
}

FP_COLD static struct fp_thread *adopt(void)
{
	fp_options_load();
	fp_lock_acquire(&threads.lock, FP_RANK_THREADS);
	if (!threads.has_key)
		threads.has_key = pthread_key_create(&threads.key, depart) == 0;
	struct fp_thread *thread = find_state();
	uint32_t id = threads.last_id = threads.last_id % ((1U << FP_STACK_ID_BITS) - 1) + 1;
	fp_lock_release(&threads.lock);
	if (!thread)
		return NULL;

	struct fp_block_record live = { .state = FP_STATE_LIVE,
					.type = FP_TYPE_NORMAL,
					.other = id };
	thread->live_status = live.status;
	thread->fast_end = 0;
	fp_cache_count_threads(1);
	thread->temporary = departed;
	if (!departed) {
		fp_self = thread; /* first, because setting a key may allocate */
		if (threads.has_key)
			pthread_setspecific(threads.key, thread);
	}
	return thread;
}

struct fp_thread *fp_thread_enter(void)
{
	return FP_LIKELY(fp_self != &nobody) ? fp_self : adopt();
}

void fp_thread_leave(struct fp_thread *thread)
{
	if (FP_UNLIKELY(thread && thread->temporary))
		retire(thread);
}

struct fp_thread *fp_thread_list(void)
{
	return threads.all;
}

uint64_t fp_thread_settle(struct fp_thread *thread)
{
	int64_t reached = atomic_fetch_add(&live_bytes, thread->live_bytes) + thread->peak_bytes;
	int64_t peak = peak_bytes;

	thread->live_bytes = thread->peak_bytes = 0;
	while (reached > peak && !atomic_compare_exchange_weak(&peak_bytes, &peak, reached))
		continue;
	return (uint64_t)FP_MAX(peak, reached);
}

uint64_t fp_thread_live_bytes(void)
{
	int64_t sum = live_bytes;

	for (const struct fp_thread *thread = threads.all; thread; thread = thread->next)
		sum += thread->live_bytes;
	return (uint64_t)FP_MAX(sum, 0);
}

void fp_thread_forget_totals(void)
{
	for (struct fp_thread *thread = threads.all; thread; thread = thread->next) {
		thread->total_bytes = thread->guarded_blocks = 0;
		for (size_t i = 0; i < FP_COUNT(thread->cache.bins); i++)
			thread->cache.bins[i].requests = 0;
	}
}

uint32_t fp_thread_id(void)
{
	struct fp_thread *thread = fp_thread_enter();
	struct fp_block_record live = { .status = thread ? thread->live_status : 0 };

	fp_thread_leave(thread);
	return live.other;
}

enum fp_block_type fp_thread_set_block_type(enum fp_block_type type)
{
	struct fp_thread *thread = fp_thread_enter();
	if (!thread)
		return FP_TYPE_NORMAL;

	struct fp_block_record live = { .status = thread->live_status };
	enum fp_block_type previous = live.type;
	live.type = type;
	thread->live_status = live.status;
	fp_thread_leave(thread);
	return previous;
}

void fp_thread_lock(void)
{
	fp_lock_acquire(&threads.lock, FP_RANK_THREADS);
}

void fp_thread_unlock(void)
{
	fp_lock_release(&threads.lock);
}
