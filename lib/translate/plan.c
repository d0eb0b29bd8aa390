#include "lib/translate/plan.h"

#include "lib/arch/x86_64/shadow_layout.h"
#include "lib/translate/context.h"
#include "lib/translate/facts.h"

enum { OPEN_GROUPS = 4, FURTHEST_HOIST = 6, FURTHEST_BRANCH = 4 };
/* What borrowing costs, roughly in instructions. */
enum { SPILL_COST = 2, FLAGS_COST = 8 };

#define LONGEST_ACCESS (FP_CHECK_SPAN - FP_GRANULE)

struct access {
	const struct fp_graph_node *node;
	struct fp_operand operand;
	size_t size;
	enum fp_role role;
};

/* Accesses of one basic block through the same registers, which get one check. */
struct group {
	struct fp_graph_node *first; /* NULL if it is closed */
	struct fp_operand address;
	int64_t moved; /* what has been added to the registers since first */
	int64_t low, high;
	size_t count;
	struct member {
		const struct fp_graph_node *node;
		int64_t displacement;
		size_t size;
		enum fp_role role;
	} members[FP_CHECK_ACCESSES];
};

struct planner {
	struct fp_graph *graph;
	struct fp_flow_facts flow;
	struct fp_facts facts;
	struct group groups[OPEN_GROUPS];
	size_t opened;
	/* While the open groups are for checks that are hoisted out of a loop. */
	bool hoisting, on_way_in;
};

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

static struct fp_checkpoint *add(struct fp_graph *graph, struct fp_graph_node *node,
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

static unsigned cost_before(const struct fp_graph *graph, const struct fp_graph_node *node,
			    fp_registers used)
{
	fp_registers taken = node->live | graph->pinned | used | FP_REGISTER(FP_STACK_POINTER);

	if (taken & FP_FLAGS)
		return FLAGS_COST;
	return (taken & FP_GENERAL_REGISTERS) == FP_GENERAL_REGISTERS ? SPILL_COST : 0;
}

/* A little earlier, the flags or a register may be dead. */
static struct fp_graph_node *cheapest_place(const struct fp_graph *graph, const struct group *group)
{
	fp_registers used = fp_operand_registers(&group->address);
	struct fp_graph_node *best = group->first;
	unsigned lowest = cost_before(graph, best, used);

	/* A mask must be read where it is used. */
	if (best->instruction.lanes.kind || graph->careful)
		return best;
	for (struct fp_graph_node *node = best;
	     lowest && !node->leader && group->first - node < FURTHEST_HOIST;) {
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
static enum fp_alignment guess_alignment(const struct group *group, int64_t *aligned)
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

static void close_group(struct planner *planner, struct group *group)
{
	if (!group->first)
		return;

	struct fp_graph_node *place =
		planner->on_way_in ? group->first : cheapest_place(planner->graph, group);
	struct fp_checkpoint *point =
		add_to(planner->graph, place, FP_CHECKPOINT_ACCESS, planner->on_way_in);
	struct fp_check *check = new_check(group->address, group->count);
	int64_t aligned;
	int64_t start = group->low;

	check->alignment = guess_alignment(group, &aligned);
	if (check->alignment != FP_ALIGNMENT_UNKNOWN)
		start -= (int64_t)((uint64_t)(start - aligned) % FP_GRANULE);
	check->address.displacement = (int32_t)start;
	check->speculative = planner->hoisting;
	for (size_t i = 0; i < group->count; i++) {
		const struct fp_graph_node *node = group->members[i].node;

		check->accesses[i] = (struct fp_check_access){
			.instruction = node->offset,
			.offset = (uint16_t)(group->members[i].displacement - start),
			.size = (uint16_t)group->members[i].size,
			.role = group->members[i].role,
			.also_sets = !planner->graph->careful && !planner->hoisting &&
				     fp_facts_is_stored_too(&planner->flow, node),
			.ignores_unset = node->instruction.lanes.kind == FP_LANES_MASKED ||
					 node->instruction.lanes.kind == FP_LANES_PACKED
		};
	}
	point->check = check;
	if (!planner->hoisting && group->first->instruction.lanes.kind < FP_LANES_SCATTERED)
		point->lanes = group->first->instruction.lanes;
	group->first = NULL;
}

static void close_groups(struct planner *planner)
{
	for (size_t i = 0; i < OPEN_GROUPS; i++)
		close_group(planner, &planner->groups[(planner->opened + i) % OPEN_GROUPS]);
}

static bool join(struct group *group, const struct access *access)
{
	const struct fp_operand *operand = &access->operand;
	int64_t displacement = group->moved + operand->displacement;
	int64_t low = FP_MIN(group->low, displacement);
	int64_t high = FP_MAX(group->high, displacement + (int64_t)access->size);

	if (!group->first || group->count == FP_CHECK_ACCESSES ||
	    group->address.base != operand->base || group->address.index != operand->index ||
	    group->address.scale_shift != operand->scale_shift ||
	    high - low > (int64_t)LONGEST_ACCESS ||
	    (group->count && (low < INT32_MIN / 2 || high > INT32_MAX / 2)))
		return false;
	group->low = low;
	group->high = high;
	group->members[group->count++] =
		(struct member){ access->node, displacement, access->size, access->role };
	return true;
}

static struct group *open_group(struct planner *planner, struct fp_graph_node *node,
				const struct access *access)
{
	struct group *group = &planner->groups[planner->opened++ % OPEN_GROUPS];

	close_group(planner, group);
	group->first = node;
	group->address = access->operand;
	group->moved = 0;
	group->count = 0;
	group->low = group->high = access->operand.displacement;
	join(group, access);
	return group;
}

static void plan_plain(struct planner *planner, struct fp_graph_node *node, struct access access)
{
	for (size_t i = 0; !planner->graph->careful && i < OPEN_GROUPS; i++)
		if (join(&planner->groups[i], &access))
			return;

	struct group *group = open_group(planner, node, &access);
	if (planner->graph->careful)
		close_group(planner, group);
}

/* The bytes that a string instruction stores, if that is few and known: compilers clear and copy
 * structures so. Otherwise 0. */
static size_t constant_string(const struct fp_graph *graph, const struct fp_graph_node *node)
{
	const struct fp_lanes *lanes = &node->instruction.lanes;

	if (lanes->kind != FP_LANES_FILL && lanes->kind != FP_LANES_COPY)
		return 0;
	if (!lanes->repeats)
		return lanes->size;
	for (size_t i = 0; !graph->sets_direction && !node->leader && i < FURTHEST_HOIST; i++) {
		const struct fp_instruction *setter = &(--node)->instruction;
		size_t size = (size_t)setter->immediate * lanes->size;
		bool is_constant = setter->operation == FP_OP_CONSTANT &&
				   setter->immediate_size == sizeof(int32_t);

		if (setter->writes & FP_REGISTER(FP_STRING_COUNT))
			return is_constant && size <= LONGEST_ACCESS ? size : 0;
	}
	return 0;
}

static void plan_string(struct planner *planner, struct fp_graph_node *node, size_t size)
{
	const struct fp_operand *pointers = &node->instruction.operand;
	fp_registers not_heap = planner->facts.not_heap;

	if (pointers->index != FP_GPR_NONE && !(not_heap & FP_REGISTER(pointers->index)))
		plan_plain(planner, node,
			   (struct access){ node, fp_operand_at(pointers->index, 0), size,
					    FP_ROLE_LOAD });
	if (!(not_heap & FP_REGISTER(pointers->base)))
		plan_plain(planner, node,
			   (struct access){ node, fp_operand_at(pointers->base, 0), size,
					    FP_ROLE_STORE });
}

static void plan_access(struct planner *planner, struct fp_graph_node *node)
{
	const struct fp_instruction *instruction = &node->instruction;
	struct access access = { node, instruction->operand, instruction->size, instruction->role };
	size_t string_size = constant_string(planner->graph, node);

	node->accessed = true;
	if (!instruction->lanes.kind) {
		plan_plain(planner, node, access);
	} else if (string_size) {
		plan_string(planner, node, string_size);
	} else if (instruction->lanes.kind < FP_LANES_SCATTERED) {
		close_group(planner, open_group(planner, node, &access));
	} else {
		struct fp_checkpoint *point = add(planner->graph, node, FP_CHECKPOINT_LANES);

		point->lanes = instruction->lanes;
		point->check = new_check(instruction->operand, 1);
		point->check->accesses[0] = (struct fp_check_access){ .instruction = node->offset,
								      .role = instruction->role };
	}
}

/* The loop may never make these accesses, so their checks only look. */
static void plan_hoisted(struct planner *planner, struct fp_graph_node *node, fp_accesses accesses,
			 bool on_way_in)
{
	accesses &= ~planner->facts.checked;
	if (!accesses || !planner->facts.known)
		return;
	close_groups(planner);
	planner->hoisting = true;
	planner->on_way_in = on_way_in;
	for (size_t bit = 0; accesses; bit++, accesses >>= 1) {
		if (!(accesses & 1))
			continue;

		const struct fp_graph_node *example =
			&planner->graph->nodes[planner->flow.example[bit]];
		const struct fp_instruction *instruction = &example->instruction;
		if (!fp_facts_rule_out(planner->graph, &planner->facts, instruction))
			plan_plain(planner, node,
				   (struct access){ example, instruction->operand,
						    instruction->size, FP_ROLE_LOAD });
	}
	close_groups(planner);
	planner->hoisting = planner->on_way_in = false;
}

/* Closes the groups whose registers the node changes by anything but a constant. */
static void follow_registers(struct planner *planner, const struct fp_instruction *instruction)
{
	bool adds = instruction->operation == FP_OP_ADD_CONSTANT &&
		    instruction->width == sizeof(uintptr_t);

	for (struct group *group = planner->groups; group != planner->groups + OPEN_GROUPS;
	     group++) {
		if (!group->first || !(instruction->writes & fp_operand_registers(&group->address)))
			continue;
		if (!adds) {
			close_group(planner, group);
			continue;
		}
		if (instruction->destination == group->address.base)
			group->moved += instruction->immediate;
		if (instruction->destination == group->address.index)
			group->moved +=
				(int64_t)instruction->immediate * (1 << group->address.scale_shift);
	}
}

static bool decides_branch(const struct fp_graph_node *node)
{
	for (size_t i = 1; i <= FURTHEST_BRANCH && node[i].instruction.length; i++) {
		if (node[i].instruction.flow == FP_FLOW_BRANCH)
			return node[i].instruction.reads & FP_FLAGS;
		if (node[i].instruction.flow != FP_FLOW_NEXT ||
		    node[i].instruction.writes & FP_FLAGS)
			break;
	}
	return false;
}

static void watch_value(struct fp_graph *graph, struct fp_graph_node *node, enum fp_gpr gpr)
{
	struct fp_checkpoint *point = add(graph, node, FP_CHECKPOINT_VALUE);

	point->value.gpr = gpr;
	point->value.width = node->instruction.width;
	point->value.memory = node->instruction.operand;
}

static void plan_comparison(struct planner *planner, struct fp_graph_node *node)
{
	const struct fp_instruction *instruction = &node->instruction;
	fp_registers copies =
		(FP_REGISTER(instruction->destination) | FP_REGISTER(instruction->source)) &
		FP_GENERAL_REGISTERS & ~planner->facts.computed & ~planner->facts.not_heap;

	if (instruction->width < sizeof(uint32_t) || node->live & FP_FLAGS || !decides_branch(node))
		return;
	for (; copies; copies &= copies - 1)
		watch_value(planner->graph, node, (enum fp_gpr)__builtin_ctz(copies));
	if (instruction->role && FP_REGISTER(instruction->operand.base) & planner->facts.not_heap &&
	    instruction->operand.index == FP_GPR_NONE)
		watch_value(planner->graph, node, FP_GPR_NONE);
}

/* Has the node just made room for local variables, in a function that may still be running when
 * leaks are looked for? Assembly also moves the stack pointer to step over the red zone. */
static bool opens_frame(const struct fp_graph *graph, const struct fp_graph_node *node)
{
	const struct fp_instruction *instruction = &node->instruction;

	if (instruction->operation != FP_OP_ADD_CONSTANT ||
	    instruction->destination != FP_STACK_POINTER ||
	    instruction->immediate > -FP_SMALLEST_CLEARED_FRAME || !graph->has_calls ||
	    graph->below_stack_pointer || node[1].leader)
		return false;
	while (graph->has_frame_pointer && node->offset)
		if ((--node)->instruction.operand.base == FP_FRAME_POINTER)
			return false;
	return true;
}

static void plan_node(struct planner *planner, struct fp_graph_node *node)
{
	struct fp_graph *graph = planner->graph;
	const struct fp_instruction *instruction = &node->instruction;

	if (instruction->role && !fp_facts_rule_out(graph, &planner->facts, instruction) &&
	    (graph->careful || !fp_facts_cover(&planner->flow, node, &planner->facts)))
		plan_access(planner, node);
	if (fp_translator.suspect_value && instruction->operation == FP_OP_COMPARE)
		plan_comparison(planner, node);
	if (opens_frame(graph, node))
		add(graph, node + 1, FP_CHECKPOINT_FRAME)->frame.size =
			0U - (uint32_t)instruction->immediate;
	if (instruction->operation == FP_OP_SYNCHRONIZE)
		close_groups(planner);
	if (node->request)
		add(graph, node, FP_CHECKPOINT_REQUEST);
	follow_registers(planner, instruction);
}

bool fp_plan_is_needed(const struct fp_graph *graph)
{
	const struct fp_facts nothing = { .not_heap = fp_facts_stack_registers(graph) };
	bool needed = false;

	for (const struct fp_graph_node *node = graph->nodes; node->offset < graph->size; node++) {
		const struct fp_instruction *instruction = &node->instruction;

		needed |= (instruction->role && !fp_facts_rule_out(graph, &nothing, instruction)) ||
			  node->request || opens_frame(graph, node);
		if (!fp_translator.suspect_value)
			continue;
		needed |= instruction->operation == FP_OP_COMPARE;
		if (instruction->immediate_size >= sizeof(uint32_t) &&
		    (uint32_t)instruction->immediate == fp_translator.suspect_value)
			fp_translator.suspect_is_constant();
	}
	return needed;
}

void fp_plan_make(struct fp_graph *graph)
{
	struct planner planner;

	planner.graph = graph;
	planner.opened = 0;
	planner.hoisting = planner.on_way_in = false;
	planner.facts = (struct fp_facts){ 0 };
	for (size_t i = 0; i < OPEN_GROUPS; i++)
		planner.groups[i].first = NULL;
	fp_facts_find(graph, &planner.flow);
	for (struct fp_graph_node *node = graph->nodes; node->offset < graph->size; node++) {
		if (node->leader) {
			close_groups(&planner);
			plan_hoisted(&planner, node, fp_facts_hoisted_before(&planner.flow, node),
				     true);
			fp_facts_enter(&planner.flow, node, &planner.facts);
		}
		plan_node(&planner, node);
		plan_hoisted(&planner, node, fp_facts_hoisted_at(&planner.flow, node), false);
		fp_facts_leave(&planner.flow, node, &planner.facts);
	}
	close_groups(&planner);
}
