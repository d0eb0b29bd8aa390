#include "lib/translate/groups.h"

#include "lib/translate/context.h"

enum { FURTHEST_MOVE = 6 };
/* What borrowing costs, roughly in instructions. */
enum { SPILL_COST = 2, FLAGS_COST = 8 };

static struct fp_checkpoint *add_to(struct fp_graph *graph, struct fp_graph_node *node,
				    enum fp_checkpoint_kind kind, bool on_way_in)
{
	struct fp_planned *planned = fp_workspace_take(sizeof(*planned));
	struct fp_planned **last = &node->planned;

	while (*last)
		last = &(*last)->next;
	*last = planned;
	*planned = (struct fp_planned){ .on_way_in = on_way_in,
					.point = { .kind = kind,
						   .offset = node->offset,
						   .function = graph->start,
						   .careful = graph->careful } };
	graph->planned++;
	return &planned->point;
}

struct fp_checkpoint *fp_planned_add(struct fp_graph *graph, struct fp_graph_node *node,
				     enum fp_checkpoint_kind kind)
{
	return add_to(graph, node, kind, false);
}

static struct fp_check *new_check(struct fp_operand address, size_t count)
{
	struct fp_check *check =
		fp_workspace_take(sizeof(*check) + count * sizeof(check->accesses[0]));

	*check = (struct fp_check){ .address = address, .count = (uint8_t)count };
	return check;
}

void fp_planned_add_lanes(struct fp_graph *graph, struct fp_graph_node *node)
{
	struct fp_checkpoint *point = fp_planned_add(graph, node, FP_CHECKPOINT_LANES);

	point->lanes = node->instruction.lanes;
	point->check = new_check(node->instruction.operand, 1);
	point->check->accesses[0] = (struct fp_check_access){ .instruction = node->offset,
							      .role = node->instruction.role };
}

void fp_groups_start(struct fp_groups *groups, struct fp_graph *graph)
{
	groups->graph = graph;
	groups->opened = 0;
	groups->how = FP_GROUPS_IN_PLACE;
	for (size_t i = 0; i < FP_OPEN_GROUPS; i++)
		groups->open[i].first = NULL;
}

static unsigned cost_before(const struct fp_graph *graph, const struct fp_graph_node *node,
			    fp_registers used)
{
	fp_registers taken = node->live | graph->pinned | used | FP_REGISTER(FP_STACK_POINTER);

	if (taken & FP_FLAGS)
		return FLAGS_COST;
	return (taken & FP_GENERAL_REGISTERS) == FP_GENERAL_REGISTERS ? SPILL_COST : 0;
}

/* A little earlier, the flags or a register may be dead. */
static struct fp_graph_node *cheapest_place(const struct fp_graph *graph,
					    const struct fp_group *group)
{
	fp_registers used = fp_operand_registers(&group->address);
	struct fp_graph_node *best = group->first;
	unsigned lowest = cost_before(graph, best, used);

	/* A mask must be read where it is used. */
	if (best->instruction.lanes.kind || graph->careful)
		return best;
	for (struct fp_graph_node *node = best;
	     lowest && !node->leader && group->first - node < FURTHEST_MOVE;) {
		node--;
		if (node->instruction.writes & used ||
		    node->instruction.operation == FP_OP_SYNCHRONIZE || node->planned)
			break;
		if (cost_before(graph, node, used) < lowest) {
			best = node;
			lowest = cost_before(graph, node, used);
		}
	}
	return best;
}

/* Members of structures, and elements of arrays, are nearly always aligned; bytes of a stream are
 * not. A wrong guess costs only time. Sets the displacement of an address that would be aligned. */
static enum fp_alignment guess_alignment(const struct fp_group *group, int64_t *aligned)
{
	bool indexed = group->address.index != FP_GPR_NONE;
	size_t scale = (size_t)1 << group->address.scale_shift;

	*aligned = 0;
	for (size_t i = 0; i < group->count; i++) {
		const struct fp_instruction *instruction = &group->members[i].node->instruction;

		if (instruction->needs_aligned && group->members[i].node == group->first) {
			*aligned = group->members[i].displacement;
			return FP_ALIGNMENT_CERTAIN;
		}
		if (group->members[i].size >= FP_GRANULE &&
		    (!indexed || scale >= FP_GRANULE ||
		     group->members[i].size > sizeof(uint64_t))) {
			*aligned = group->members[i].displacement;
			return FP_ALIGNMENT_EXPECTED;
		}
	}
	return !indexed && group->low >= (int64_t)sizeof(uint64_t) ? FP_ALIGNMENT_EXPECTED
								   : FP_ALIGNMENT_UNKNOWN;
}

static void close_group(struct fp_groups *groups, struct fp_group *group)
{
	if (!group->first)
		return;

	bool on_way_in = groups->how == FP_GROUPS_ON_WAY_IN;
	bool hoisted = groups->how != FP_GROUPS_IN_PLACE;
	struct fp_graph_node *place =
		on_way_in ? group->first : cheapest_place(groups->graph, group);
	struct fp_checkpoint *point = add_to(groups->graph, place, FP_CHECKPOINT_ACCESS, on_way_in);
	struct fp_check *check = new_check(group->address, group->count);
	int64_t aligned;
	int64_t start = group->low;

	check->alignment = guess_alignment(group, &aligned);
	if (check->alignment != FP_ALIGNMENT_UNKNOWN)
		start -= (int64_t)((uint64_t)(start - aligned) % FP_GRANULE);
	check->address.displacement = (int32_t)start;
	check->speculative = hoisted;
	for (size_t i = 0; i < group->count; i++) {
		const struct fp_graph_node *node = group->members[i].node;

		check->accesses[i] = (struct fp_check_access){
			.instruction = node->offset,
			.offset = (uint16_t)(group->members[i].displacement - start),
			.size = (uint16_t)group->members[i].size,
			.role = group->members[i].role,
			.ignores_unset = node->instruction.lanes.kind == FP_LANES_MASKED ||
					 node->instruction.lanes.kind == FP_LANES_PACKED
		};
	}
	point->check = check;
	if (!hoisted && group->first->instruction.lanes.kind < FP_LANES_SCATTERED)
		point->lanes = group->first->instruction.lanes;
	group->first = NULL;
}

void fp_groups_close(struct fp_groups *groups)
{
	for (size_t i = 0; i < FP_OPEN_GROUPS; i++)
		close_group(groups, &groups->open[(groups->opened + i) % FP_OPEN_GROUPS]);
}

static bool join(struct fp_group *group, const struct fp_access_plan *access)
{
	const struct fp_operand *operand = &access->operand;
	int64_t displacement = group->moved + operand->displacement;
	int64_t low = FP_MIN(group->low, displacement);
	int64_t high = FP_MAX(group->high, displacement + (int64_t)access->size);

	if (!group->first || group->count == FP_CHECK_ACCESSES ||
	    group->address.base != operand->base || group->address.index != operand->index ||
	    group->address.scale_shift != operand->scale_shift ||
	    high - low > (int64_t)FP_LONGEST_ACCESS ||
	    (group->count && (low < INT32_MIN / 2 || high > INT32_MAX / 2)))
		return false;
	group->low = low;
	group->high = high;
	group->members[group->count++] =
		(struct fp_group_member){ access->node, displacement, access->size, access->role };
	return true;
}

static struct fp_group *open_group(struct fp_groups *groups, struct fp_graph_node *node,
				   const struct fp_access_plan *access)
{
	struct fp_group *group = &groups->open[groups->opened++ % FP_OPEN_GROUPS];

	close_group(groups, group);
	group->first = node;
	group->address = access->operand;
	group->moved = 0;
	group->count = 0;
	group->low = group->high = access->operand.displacement;
	join(group, access);
	return group;
}

void fp_groups_add(struct fp_groups *groups, struct fp_graph_node *node,
		   struct fp_access_plan access)
{
	uint8_t lanes = access.node->instruction.lanes.kind;
	bool alone = groups->graph->careful || lanes == FP_LANES_MASKED || lanes == FP_LANES_PACKED;

	for (size_t i = 0; !alone && i < FP_OPEN_GROUPS; i++)
		if (join(&groups->open[i], &access))
			return;

	struct fp_group *group = open_group(groups, node, &access);
	if (alone)
		close_group(groups, group);
}

void fp_groups_follow(struct fp_groups *groups, const struct fp_instruction *instruction)
{
	bool adds = instruction->operation == FP_OP_ADD_CONSTANT &&
		    instruction->width == sizeof(uintptr_t);

	for (struct fp_group *group = groups->open; group != groups->open + FP_OPEN_GROUPS;
	     group++) {
		if (!group->first || !(instruction->writes & fp_operand_registers(&group->address)))
			continue;
		if (!adds) {
			close_group(groups, group);
			continue;
		}
		if (instruction->destination == group->address.base)
			group->moved += instruction->immediate;
		if (instruction->destination == group->address.index)
			group->moved +=
				(int64_t)instruction->immediate * (1 << group->address.scale_shift);
	}
}
