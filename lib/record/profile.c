#include "lib/record/profile.h"

#include "lib/container/vector.h"
#include "lib/record/session.h"

/* The CLI symbolises every stack that is kept, and a large program has hundreds of thousands. So
 * beyond the first few, only those are kept that weigh at least a LEAST_SHARE-th of the whole. */
enum { ALWAYS_KEPT = 100, LEAST_SHARE = 10000, MOST_KEPT = 2000, MOST_KEPT_ALLOCATORS = 200 };

struct ranking_event {
	uint32_t snapshot;
	enum fp_ranking ranking;
	struct fp_amount total;
	const struct fp_amount *amounts;
	FP_VECTOR(struct fp_pair) order; /* weight and stack id, lightest first */
	size_t kept;
	fp_module_id *last_module;
};

static const struct fp_pair *heaviest(const struct ranking_event *event, size_t place)
{
	return &event->order.items[event->order.count - 1 - place];
}

static void put_amount(struct fp_encoder *out, struct fp_amount amount)
{
	fp_put_number(out, amount.bytes);
	fp_put_number(out, amount.blocks);
}

static void put_ranking(struct fp_encoder *out, const void *subject)
{
	const struct ranking_event *event = subject;

	fp_put_number(out, event->snapshot);
	fp_put_number(out, event->ranking);
	put_amount(out, event->total);
	fp_put_number(out, event->kept);
	for (size_t i = 0; i < event->kept; i++) {
		fp_stack_id stack = (fp_stack_id)heaviest(event, i)->value;

		put_amount(out, event->amounts[stack]);
		fp_put_stack(out, event->last_module, stack);
	}
}

static size_t count_kept(const struct ranking_event *event)
{
	size_t most = event->ranking == FP_RANKING_ALLOCATIONS ? MOST_KEPT_ALLOCATORS : MOST_KEPT;
	uint64_t least = fp_ranking_weight(event->ranking, event->total) / LEAST_SHARE;
	size_t kept = FP_MIN(event->order.count, most);

	while (kept > ALWAYS_KEPT && heaviest(event, kept - 1)->key < least)
		kept--;
	return kept;
}

void fp_record_ranking(uint32_t snapshot, enum fp_ranking ranking, const struct fp_amount *amounts,
		       size_t count)
{
	fp_module_id last_module = 0;
	struct ranking_event event = { .snapshot = snapshot,
				       .ranking = ranking,
				       .amounts = amounts,
				       .last_module = &last_module };

	for (size_t stack = 0; stack < count; stack++) {
		uint64_t weight = fp_ranking_weight(ranking, amounts[stack]);

		event.total.bytes += amounts[stack].bytes;
		event.total.blocks += amounts[stack].blocks;
		if (weight)
			FP_VECTOR_PUSH(&event.order, (struct fp_pair){ weight, stack });
	}
	/* Without memory, the total is still worth having. */
	if (!event.order.state.failed && fp_pairs_sort(event.order.items, event.order.count))
		event.kept = count_kept(&event);

	fp_session_enter();
	put_ranking(&(struct fp_encoder){ 0 }, &event);
	fp_record_modules(last_module);
	fp_session_append(FP_RECORD_RANKING, put_ranking, &event);
	fp_session.listed |= !snapshot;
	fp_session_leave();
	FP_VECTOR_FREE(&event.order);
}

struct timeline_event {
	uint32_t snapshot;
	const struct fp_point *points;
	size_t count;
};

static void put_timeline(struct fp_encoder *out, const void *subject)
{
	const struct timeline_event *event = subject;

	fp_put_number(out, event->snapshot);
	fp_put_number(out, event->count);
	for (size_t i = 0; i < event->count; i++) {
		fp_put_number(out, event->points[i].nanoseconds);
		fp_put_number(out, event->points[i].bytes);
	}
}

void fp_record_timeline(uint32_t snapshot, const struct fp_point *points, size_t count)
{
	fp_session_enter();
	fp_session_append(FP_RECORD_TIMELINE, put_timeline,
			  &(struct timeline_event){ snapshot, points, count });
	fp_session_leave();
}
