#include "lib/heap/events.h"

#include <stdatomic.h>

enum { OBSERVERS = 4 };

bool fp_frees_observed;
static fp_free_observer *observers[OBSERVERS];
static atomic_size_t observer_count;
static fp_reuse_observer *_Atomic reuse_observer;

void fp_heap_observe_frees(fp_free_observer *observer)
{
	size_t index = observer_count++;

	FP_ASSERT(index < OBSERVERS);
	observers[index] = observer;
	fp_frees_observed = true;
}

void fp_event_tell_free_observers(uintptr_t data, size_t kept, fp_stack_id stack)
{
	struct fp_span *span = fp_span_at(data);
	struct fp_block block = fp_span_block(span, fp_span_index(span, data));

	for (size_t i = 0; i < OBSERVERS && observers[i]; i++)
		observers[i](&block, kept, stack);
}

void fp_heap_observe_reuse(fp_reuse_observer *observer)
{
	reuse_observer = observer;
}

void fp_event_reuse(struct fp_span *span, size_t first, size_t end)
{
	if (reuse_observer)
		reuse_observer(span, first, end);
}
