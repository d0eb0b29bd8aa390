#include "lib/heap/usage.h"

#include "lib/heap/guarded/guarded.h"

static void count_span(struct fp_span *span, void *context)
{
	struct fp_usage *usage = context;
	uint64_t live_slots = 0;

	for (size_t i = 0; i < span->slots; i++) {
		struct fp_block_record record = span->records[i];
		size_t size = span->kind == FP_SPAN_SLAB ? record.size : span->size;
		bool live = record.state == FP_STATE_LIVE;

		if (!live && (record.state != FP_STATE_FREED || !record.request))
			continue;

		struct fp_usage_counts *type = &usage->types[live ? record.type : FP_TYPE_FREE];
		struct fp_usage_class *size_class = &usage->classes[fp_class_of(size)];
		type->live_blocks++;
		type->live_bytes += size;
		size_class->live_blocks += live;
		size_class->live_bytes += live ? size : 0;
		live_slots += live;
	}

	if (!span->guarded)
		usage->free_bytes -= live_slots * span->slot_size;
	if (span->kind == FP_SPAN_SLAB) {
		struct fp_usage_class *size_class = &usage->classes[span->size_class];
		size_class->slab_bytes += fp_run_size(fp_run_of(span));
		size_class->free_bytes += (span->slots - live_slots) * span->slot_size;
	}
}

static void add_if_guarded(struct fp_span *span, void *bytes)
{
	if (span->guarded && span->slots && span->records->state == FP_STATE_LIVE)
		*(uint64_t *)bytes += span->slot_size;
}

struct fp_heap_sizes fp_heap_sizes(void)
{
	struct fp_thread *self = fp_thread_enter();
	struct fp_heap_sizes sizes = { .live_bytes = fp_thread_live_bytes() };

	sizes.peak_bytes = FP_MAX(self ? fp_thread_settle(self) : 0, sizes.live_bytes);
	fp_thread_leave(self);
	fp_arena_lock();
	sizes.heap_bytes = fp_plain_arena.mapped;
	fp_span_each(add_if_guarded, &sizes.heap_bytes);
	fp_arena_unlock();
	return sizes;
}

static void count_threads(struct fp_usage *usage)
{
	for (const struct fp_thread *thread = fp_thread_list(); thread; thread = thread->next) {
		usage->total_bytes += thread->total_bytes;
		usage->guarded_blocks += thread->guarded_blocks;
		for (unsigned i = 0; i < FP_USAGE_CLASSES; i++)
			usage->classes[i].total_blocks += thread->cache.bins[i].requests;
	}
}

void fp_heap_usage(struct fp_usage *usage)
{
	struct fp_heap_sizes sizes = fp_heap_sizes();

	*usage = (struct fp_usage){ .heap_bytes = sizes.heap_bytes,
				    .guards_refused = fp_guard_refusals() };
	count_threads(usage);

	fp_arena_lock();
	usage->free_bytes = fp_plain_arena.mapped;
	usage->largest_free = fp_arena_longest(&fp_plain_arena);
	fp_span_each(count_span, usage);
	fp_arena_unlock();

	for (unsigned i = 0; i < FP_USAGE_CLASSES; i++) {
		struct fp_usage_class *size_class = &usage->classes[i];

		size_class->largest = i < FP_CLASSES ? fp_class_slot(i) - FP_OVERHEAD : PTRDIFF_MAX;
		size_class->peak_slab_bytes = i < FP_CLASSES ? fp_slab_peak_bytes(i) : 0;
		usage->live_blocks += size_class->live_blocks;
		usage->live_bytes += size_class->live_bytes;
		usage->total_blocks += size_class->total_blocks;
	}
	/* A thread counts its guard before its request. */
	usage->guarded_blocks = FP_MIN(usage->guarded_blocks, usage->total_blocks);
	usage->peak_bytes = FP_MAX(sizes.peak_bytes, usage->live_bytes);
}
