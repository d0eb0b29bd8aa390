#include "lib/record/profile.h"

#include "lib/container/map.h"
#include "lib/container/vector.h"
#include "lib/options/options.h"
#include "lib/record/session.h"

/* The CLI symbolises every stack that is kept, and a large program has hundreds of thousands. So
 * beyond the first few, only those are kept that weigh at least a LEAST_SHARE-th of the whole. The
 * rest are added up by allocation site, and the sites are kept by the same rule. */
enum { ALWAYS_KEPT = 100, LEAST_SHARE = 10000, MOST_KEPT = 1000, MOST_KEPT_ALLOCATORS = 200 };

struct share {
	struct fp_amount amount;
	fp_stack_id stack;
	uint32_t depth; /* of its innermost frames that all of the amount has in common */
};

struct shares {
	FP_VECTOR(struct share) list;
	FP_VECTOR(struct fp_pair) order; /* weight and index in list, lightest first */
};

struct ranking_event {
	uint32_t snapshot;
	enum fp_ranking ranking;
	struct fp_amount total;
	struct shares kept;
	fp_module_id *last_module;
};

static void add_amount(struct fp_amount *sum, struct fp_amount amount)
{
	sum->bytes += amount.bytes;
	sum->blocks += amount.blocks;
}

/* Without memory it leaves no order: the total is still worth having. */
static void sort_shares(struct shares *shares, enum fp_ranking ranking)
{
	for (size_t i = 0; i < shares->list.count; i++)
		FP_VECTOR_PUSH(
			&shares->order,
			(struct fp_pair){ fp_ranking_weight(ranking, shares->list.items[i].amount),
					  i });
	if (!fp_pairs_sort(shares->order.items, shares->order.count))
		shares->order.count = 0;
}

static struct share heaviest(const struct shares *shares, size_t place)
{
	return shares->list.items[shares->order.items[shares->order.count - 1 - place].value];
}

static void free_shares(struct shares *shares)
{
	FP_VECTOR_FREE(&shares->list);
	FP_VECTOR_FREE(&shares->order);
}

/* Sorts shares, copies the heaviest to the event, and returns how many those are. */
static size_t keep_heaviest(struct ranking_event *event, struct shares *shares)
{
	size_t most = event->ranking == FP_RANKING_ALLOCATIONS ? MOST_KEPT_ALLOCATORS : MOST_KEPT;
	uint64_t least = fp_ranking_weight(event->ranking, event->total) / LEAST_SHARE;
	size_t place = 0;

	sort_shares(shares, event->ranking);
	for (; place < FP_MIN(shares->order.count, most); place++) {
		struct share share = heaviest(shares, place);

		if (place >= ALWAYS_KEPT && fp_ranking_weight(event->ranking, share.amount) < least)
			break;
		FP_VECTOR_PUSH(&event->kept.list, share);
	}
	return place;
}

/* Adds up the stacks from that place on. */
static void sum_by_site(const struct shares *stacks, size_t place, struct shares *sites)
{
	struct fp_map numbers = { .count = 0 }; /* from a site to its index plus one */

	for (; place < stacks->order.count; place++) {
		struct share share = heaviest(stacks, place);
		uint64_t site = fp_stack_site(share.stack) | 1;
		uint64_t number = fp_map_get(&numbers, site);

		if (number && number <= sites->list.count) {
			add_amount(&sites->list.items[number - 1].amount, share.amount);
			sites->list.items[number - 1].depth = FP_SITE_FRAMES;
		} else if (FP_VECTOR_RESERVE(&sites->list, sites->list.count + 1)) {
			sites->list.items[sites->list.count++] = share;
			fp_map_set(&numbers, site, sites->list.count);
		}
	}
	fp_map_free(&numbers);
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
	fp_put_number(out, event->kept.order.count);
	for (size_t i = 0; i < event->kept.order.count; i++) {
		struct share share = heaviest(&event->kept, i);

		put_amount(out, share.amount);
		fp_put_stack(out, event->last_module, share.stack, share.depth);
	}
}

void fp_record_ranking(uint32_t snapshot, enum fp_ranking ranking, const struct fp_amount *amounts,
		       size_t count)
{
	fp_module_id last_module = 0;
	struct ranking_event event = { .snapshot = snapshot,
				       .ranking = ranking,
				       .last_module = &last_module };
	struct shares stacks = { 0 }, sites = { 0 };

	for (fp_stack_id stack = 0; stack < count; stack++) {
		add_amount(&event.total, amounts[stack]);
		if (fp_ranking_weight(ranking, amounts[stack]))
			FP_VECTOR_PUSH(&stacks.list,
				       (struct share){ amounts[stack], stack, FP_MAX_FRAMES });
	}
	sum_by_site(&stacks, keep_heaviest(&event, &stacks), &sites);
	keep_heaviest(&event, &sites);
	sort_shares(&event.kept, ranking);

	fp_session_enter();
	put_ranking(&(struct fp_encoder){ 0 }, &event);
	fp_record_modules(last_module);
	fp_session_append(FP_RECORD_RANKING, put_ranking, &event);
	fp_session.listed |= !snapshot;
	fp_session_leave();
	free_shares(&stacks);
	free_shares(&sites);
	free_shares(&event.kept);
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
