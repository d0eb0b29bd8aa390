#include "lib/glibc/streams.h"
#include "lib/leak/origins.h"
#include "lib/leak/scan.h"

#include <stdio.h>
#include <unistd.h>

enum { LINKS_SHOWN = 8 };

static bool is_lost(enum fp_leak_class leak_class)
{
	return leak_class == FP_LEAK_DEFINITE || leak_class == FP_LEAK_INDIRECT;
}

static enum fp_leak_class class_of(const struct fp_block_record *record)
{
	switch (record->mark) {
	case FP_MARK_DEFINITE:
		return FP_LEAK_DEFINITE;
	case FP_MARK_INDIRECT:
		return FP_LEAK_INDIRECT;
	case FP_MARK_POSSIBLE:
		return FP_LEAK_POSSIBLE;
	default:
		return FP_LEAK_REACHABLE;
	}
}

/* NULL if the block is to make no finding. */
static struct fp_leak_group *group_of(struct fp_scan_state *scan, const struct fp_block *block)
{
	enum fp_leak_class leak_class = class_of(block->record);
	fp_stack_id alloc = block->record->alloc_stack;

	if (!(scan->listed >> leak_class & 1) || block->record->mark == FP_MARK_RUNTIME ||
	    (block->record->reported && !scan->snapshot) ||
	    !FP_VECTOR_RESERVE(&scan->stacks, (size_t)alloc + 1))
		return NULL;

	uint32_t *number = &scan->stacks.items[alloc].of_class[leak_class];
	if (!*number) {
		if (!FP_VECTOR_RESERVE(&scan->groups, scan->groups.count + 1))
			return NULL;
		scan->groups.items[scan->groups.count++] =
			(struct fp_leak_group){ .leak = { .leak_class = leak_class,
							  .snapshot = scan->snapshot },
						.alloc = alloc,
						.request = UINT64_MAX };
		*number = (uint32_t)scan->groups.count;
	}
	return &scan->groups.items[*number - 1];
}

static void show_block(struct fp_leak_group *group, const struct fp_block *block)
{
	group->address = block->data;
	group->size = block->size;
	group->request = block->record->request;
}

/* The block that a chain leads to stands for its group, or else the oldest. */
static void count_in(struct fp_leak_group *group, const struct fp_block *block)
{
	group->leak.bytes += block->size;
	group->leak.blocks++;
	if (!group->leak.chain_length && block->record->request < group->request)
		show_block(group, block);
	if (!group->leak.origin && is_lost(group->leak.leak_class))
		group->leak.origin = fp_origin_of(block->record);
}

static struct fp_link link_through(const struct fp_trace_step *step, uintptr_t pointer)
{
	return (struct fp_link){ FP_HOLDER_BLOCK, pointer, step->block.size,
				 step->block.record->alloc_stack };
}

/* Gives group a chain of length links: first, then the blocks up to that of step last, which has
 * the final pointer. */
static void set_chain(struct fp_scan_state *scan, struct fp_leak_group *group, struct fp_link first,
		      size_t length, size_t last, uintptr_t pointer)
{
	size_t shown = FP_MIN(length, LINKS_SHOWN);

	if (!FP_VECTOR_RESERVE(&scan->links, scan->links.count + shown))
		return;

	struct fp_link *chain = scan->links.items + scan->links.count;
	chain[0] = first;
	for (size_t i = shown - 1; i > 0; i--) {
		const struct fp_trace_step *step = &scan->steps.items[last];

		chain[i] = link_through(step, pointer);
		pointer = step->pointer;
		last = step->from;
	}
	group->first_link = scan->links.count;
	group->leak.chain_length = shown;
	group->leak.chain_omitted = length - shown;
	scan->links.count += shown;
}

void fp_leak_groups_add_lost(struct fp_scan_state *scan, const struct fp_block *block)
{
	struct fp_leak_group *group = group_of(scan, block);
	if (!group)
		return;

	if (scan->closing_step != SIZE_MAX && !group->leak.cycle_blocks) {
		const struct fp_trace_step *last = &scan->steps.items[scan->closing_step];

		set_chain(scan, group, link_through(&scan->steps.items[last->first], 0),
			  last->depth + 1, scan->closing_step, 0);
		group->leak.cycle_blocks = last->depth + 2;
		show_block(group, block);
	}
	count_in(group, block);
	group->leak.held_bytes += scan->held.bytes;
	group->leak.held_blocks += scan->held.blocks;
}

static struct fp_link root_of(const struct fp_scan_state *scan, const struct fp_trace_step *step)
{
	const struct fp_trace_step *first = &scan->steps.items[step->first];
	enum fp_holder holder = (enum fp_holder)(FP_FROM(0) - first->from);

	if (holder == FP_HOLDER_MAPPING)
		holder = fp_roots_holder(scan, first->pointer);
	return (struct fp_link){ .holder = holder, .address = first->pointer };
}

static bool is_runtime(fp_module_id id)
{
	const struct fp_module *module = fp_module_get(id);

	return module && module->runtime;
}

/* Did the runtime allocate the block, and does it hold it? No program can free those, but for the
 * streams that it has left open. */
static bool is_runtimes_own(const struct fp_scan_state *scan, const struct fp_trace_step *step)
{
	const struct fp_module *caller =
		fp_module_get(fp_stack_caller(step->block.record->alloc_stack));
	if (!caller || !caller->runtime || caller->loader)
		return caller && caller->loader;
	if (step->depth)
		return scan->steps.items[step->from].block.record->mark == FP_MARK_RUNTIME;

	enum fp_holder holder = root_of(scan, step).holder;
	if (holder != FP_HOLDER_GLOBAL)
		return holder == FP_HOLDER_RUNTIME || holder == FP_HOLDER_TLS;
	return step->pointer == (uintptr_t)&environ ||
	       (step->pointer != (uintptr_t)&fp_streams_first &&
		is_runtime(fp_module_at(step->pointer)));
}

void fp_leak_groups_add_chains(struct fp_scan_state *scan)
{
	for (size_t i = 0; i < scan->steps.count && !scan->steps.state.failed; i++) {
		const struct fp_trace_step *step = &scan->steps.items[i];

		if (is_runtimes_own(scan, step))
			step->block.record->mark = FP_MARK_RUNTIME;
		if (!fp_scan_judges(scan, step->block.record))
			continue;

		struct fp_leak_group *group = group_of(scan, &step->block);
		if (group && !group->leak.chain_length) {
			set_chain(scan, group, root_of(scan, step), step->depth + 1, step->from,
				  step->pointer);
			show_block(group, &step->block);
		}
	}
}

FP_INLINE void finish_block(struct fp_scan_state *scan, const struct fp_block *block)
{
	struct fp_block_record *record = block->record;

	if (fp_scan_judges(scan, record) && !scan->failed) {
		enum fp_leak_class leak_class = class_of(record);

		scan->totals.bytes[leak_class] += block->size;
		scan->totals.blocks[leak_class]++;
		if (leak_class != FP_LEAK_DEFINITE && scan->listed >> leak_class & 1) {
			struct fp_leak_group *group = group_of(scan, block);

			if (group)
				count_in(group, block);
		}
		if (is_lost(leak_class) && !scan->snapshot && !scan->only_counts)
			record->reported = true;
	}
	/* Writing to every record would copy the pages that a forked child shares. */
	if (record->mark != FP_MARK_NONE)
		record->mark = FP_MARK_NONE;
}

void fp_leak_groups_finish(struct fp_scan_state *scan)
{
	fp_scan_each(scan, finish_block);
}

static fp_leak_review *review;

void fp_leak_set_review(fp_leak_review *reviewer)
{
	review = reviewer;
}

void fp_leak_groups_record(struct fp_scan_state *scan)
{
	for (size_t i = 0; i < scan->groups.count; i++) {
		const struct fp_leak_group *group = &scan->groups.items[i];
		struct fp_finding finding = { .kind = FP_KIND_LEAK,
					      .detected = FP_DETECTED_SCAN,
					      .block = { .address = group->address,
							 .size = group->size,
							 .request = group->request },
					      .alloc = group->alloc,
					      .leak = group->leak };

		if (group->leak.chain_length)
			finding.leak.chain = scan->links.items + group->first_link;
		if (!review || review(&finding))
			fp_record_finding(&finding);
	}
}
