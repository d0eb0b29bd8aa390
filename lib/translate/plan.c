#include "lib/translate/plan.h"

#include "lib/translate/facts.h"
#include "lib/translate/groups.h"

#include <sys/syscall.h>

enum { FURTHEST_COUNT = 6, FURTHEST_BRANCH = 4, FURTHEST_FLOAT_LOAD = 3 };

struct planner {
	struct fp_graph *graph;
	struct fp_flow_facts flow;
	struct fp_facts facts;
	struct fp_groups groups;
};

/* The bytes that a string instruction stores, if that is few and known: compilers clear and copy
 * structures so. Otherwise 0. */
static size_t constant_string(const struct fp_graph *graph, const struct fp_graph_node *node)
{
	const struct fp_lanes *lanes = &node->instruction.lanes;

	if (lanes->kind != FP_LANES_FILL && lanes->kind != FP_LANES_COPY)
		return 0;
	if (!lanes->repeats)
		return lanes->size;
	for (size_t i = 0; !graph->sets_direction && !node->leader && i < FURTHEST_COUNT; i++) {
		const struct fp_instruction *setter = &(--node)->instruction;
		size_t size = (size_t)setter->immediate * lanes->size;
		bool is_constant = setter->operation == FP_OP_CONSTANT &&
				   setter->immediate_size == sizeof(int32_t);

		if (setter->writes & FP_REGISTER(FP_STRING_COUNT))
			return is_constant && size <= FP_LONGEST_ACCESS ? size : 0;
	}
	return 0;
}

static void plan_string(struct planner *planner, struct fp_graph_node *node, size_t size)
{
	const struct fp_operand *pointers = &node->instruction.operand;
	fp_registers not_heap = planner->facts.not_heap;

	if (pointers->index != FP_GPR_NONE && !(not_heap & FP_REGISTER(pointers->index)))
		fp_groups_add(&planner->groups, node,
			      (struct fp_access_plan){ node, fp_operand_at(pointers->index, 0),
						       size, FP_ROLE_LOAD });
	if (!(not_heap & FP_REGISTER(pointers->base)))
		fp_groups_add(&planner->groups, node,
			      (struct fp_access_plan){ node, fp_operand_at(pointers->base, 0), size,
						       FP_ROLE_STORE });
}

static void plan_access(struct planner *planner, struct fp_graph_node *node)
{
	const struct fp_instruction *instruction = &node->instruction;
	struct fp_access_plan access = { node, instruction->operand, instruction->size,
					 instruction->role };
	size_t string_size = constant_string(planner->graph, node);

	node->accessed = true;
	if (string_size)
		plan_string(planner, node, string_size);
	else if (instruction->lanes.kind < FP_LANES_SCATTERED)
		fp_groups_add(&planner->groups, node, access);
	else
		fp_planned_add_lanes(planner->graph, node);
}

/* The loop may never make these accesses, so their checks only look. */
static void plan_hoisted(struct planner *planner, struct fp_graph_node *node, fp_accesses accesses,
			 enum fp_grouping how)
{
	accesses &= ~planner->facts.checked;
	if (!accesses || !planner->facts.known)
		return;
	fp_groups_close(&planner->groups);
	planner->groups.how = how;
	for (size_t bit = 0; accesses; bit++, accesses >>= 1) {
		if (!(accesses & 1))
			continue;

		const struct fp_graph_node *example =
			&planner->graph->nodes[planner->flow.example[bit]];
		const struct fp_instruction *instruction = &example->instruction;
		if (!fp_facts_rule_out(planner->graph, &planner->facts, instruction))
			fp_groups_add(&planner->groups, node,
				      (struct fp_access_plan){ example, instruction->operand,
							       instruction->size, FP_ROLE_LOAD });
	}
	fp_groups_close(&planner->groups);
	planner->groups.how = FP_GROUPS_IN_PLACE;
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

static void watch_register(struct fp_graph *graph, struct fp_graph_node *node, enum fp_gpr gpr)
{
	struct fp_checkpoint *point = fp_planned_add(graph, node, FP_CHECKPOINT_VALUE);

	point->value.gpr = gpr;
	point->value.width = node->instruction.width;
}

/* Watches what the reader has read, if that is a local variable. */
static void watch_local(struct planner *planner, struct fp_graph_node *node,
			const struct fp_instruction *reader)
{
	if (!reader->role || reader->operand.index != FP_GPR_NONE ||
	    !(FP_REGISTER(reader->operand.base) & planner->facts.not_heap))
		return;

	struct fp_checkpoint *point = fp_planned_add(planner->graph, node, FP_CHECKPOINT_VALUE);
	point->value.gpr = FP_GPR_NONE;
	point->value.width = reader->size;
	point->value.memory = reader->operand;
}

/* No vector register survives a call, so a number that is kept across one is loaded again. */
static void watch_floats(struct planner *planner, struct fp_graph_node *node)
{
	const uint8_t *compared = node->instruction.vectors;
	fp_registers changed = 0;

	for (const struct fp_graph_node *earlier = node;
	     !earlier->leader && node - earlier < FURTHEST_FLOAT_LOAD;) {
		const struct fp_instruction *load = &(--earlier)->instruction;

		if (load->operation == FP_OP_LOAD_FLOAT &&
		    !(fp_operand_registers(&load->operand) & changed) &&
		    (load->vectors[0] == compared[0] || load->vectors[0] == compared[1]))
			watch_local(planner, node, load);
		if (load->role == FP_ROLE_STORE)
			return;
		changed |= load->writes;
	}
}

static bool is_comparison(const struct fp_instruction *instruction)
{
	return instruction->operation == FP_OP_COMPARE_FLOATS ||
	       (instruction->operation == FP_OP_COMPARE && instruction->width >= sizeof(uint32_t));
}

static void plan_comparison(struct planner *planner, struct fp_graph_node *node)
{
	const struct fp_instruction *instruction = &node->instruction;
	fp_registers copies =
		(FP_REGISTER(instruction->destination) | FP_REGISTER(instruction->source)) &
		FP_GENERAL_REGISTERS & ~planner->facts.computed & ~planner->facts.not_heap;

	if (node->live & FP_FLAGS || !decides_branch(node))
		return;
	for (; copies; copies &= copies - 1)
		watch_register(planner->graph, node, (enum fp_gpr)__builtin_ctz(copies));
	watch_local(planner, node, instruction);
	if (instruction->operation == FP_OP_COMPARE_FLOATS)
		watch_floats(planner, node);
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

/* Unwinders know the code that returns from a signal by its bytes, so that gets no checkpoint. */
static bool may_let_kernel_write(const struct fp_graph *graph, const struct fp_graph_node *node)
{
	return node->instruction.operation == FP_OP_SYNCHRONIZE && fp_translator.suspect_value &&
	       fp_move_is_system_call(graph->bytes + node->offset) &&
	       !(node->offset && node[-1].instruction.operation == FP_OP_CONSTANT &&
		 node[-1].instruction.immediate == SYS_rt_sigreturn);
}

static void plan_node(struct planner *planner, struct fp_graph_node *node)
{
	struct fp_graph *graph = planner->graph;
	const struct fp_instruction *instruction = &node->instruction;

	if (instruction->role && !fp_facts_rule_out(graph, &planner->facts, instruction) &&
	    (graph->careful || !fp_facts_rely(&planner->flow, node, &planner->facts)))
		plan_access(planner, node);
	if (fp_translator.suspect_value && is_comparison(instruction))
		plan_comparison(planner, node);
	if (opens_frame(graph, node))
		fp_planned_add(graph, node + 1, FP_CHECKPOINT_FRAME)->frame.size =
			0U - (uint32_t)instruction->immediate;
	if (instruction->operation == FP_OP_SYNCHRONIZE)
		fp_groups_close(&planner->groups);
	if (node->client_request)
		fp_planned_add(graph, node, FP_CHECKPOINT_CLIENT_REQUEST);
	if (may_let_kernel_write(graph, node))
		fp_planned_add(graph, node, FP_CHECKPOINT_SYSTEM_CALL);
	fp_groups_follow(&planner->groups, instruction);
}

static bool is_candidate(const struct fp_graph *graph, const struct fp_graph_node *node)
{
	const struct fp_facts nothing = { .not_heap = fp_facts_stack_registers(graph) };
	const struct fp_instruction *instruction = &node->instruction;

	return (instruction->role && !fp_facts_rule_out(graph, &nothing, instruction)) ||
	       node->client_request || opens_frame(graph, node) ||
	       may_let_kernel_write(graph, node) ||
	       (fp_translator.suspect_value && is_comparison(instruction));
}

/* Most instructions only prepare a call or a return, which voids what was known of the registers
 * that they write. */
bool fp_plan_find_candidates(struct fp_graph *graph)
{
	fp_registers voided = 0; /* before any candidate or branch can look at them */
	bool found = false;

	for (struct fp_graph_node *node = graph->nodes + graph->count; node-- != graph->nodes;) {
		const struct fp_instruction *instruction = &node->instruction;
		bool candidate = is_candidate(graph, node);
		bool idle = !candidate & (instruction->flow == FP_FLOW_NEXT) & (voided != 0) &
			    !(instruction->writes & ~voided);

		node->candidate = candidate;
		node->idle = idle;
		found |= candidate;
		if (!idle)
			voided = candidate ? 0 : fp_facts_voided_by(graph, instruction);
		voided = node->leader ? 0 : voided;
		if (instruction->immediate_size >= sizeof(uint32_t) &&
		    fp_translator.suspect_value &&
		    (uint32_t)instruction->immediate == fp_translator.suspect_value)
			fp_translator.suspect_is_constant();
	}
	return found;
}

/* A store that has no check of its own leaves it to the earlier ones to mark its bytes as set. */
static void mark_for_stores(const struct fp_flow_facts *flow, struct fp_check *check)
{
	const struct fp_graph *graph = flow->graph;

	for (size_t i = 0; i < check->count && !check->speculative; i++)
		check->accesses[i].also_sets = fp_facts_store_relies(
			flow, &graph->nodes[graph->node_at[check->accesses[i].instruction] - 1]);
}

void fp_plan_make(struct fp_graph *graph)
{
	struct planner planner;

	planner.graph = graph;
	planner.facts = (struct fp_facts){ 0 };
	fp_groups_start(&planner.groups, graph);
	fp_facts_find(graph, &planner.flow);
	for (struct fp_graph_node *node = graph->nodes; node->offset < graph->size; node++) {
		if (node->leader) {
			fp_groups_close(&planner.groups);
			plan_hoisted(&planner, node, fp_facts_hoisted_before(&planner.flow, node),
				     FP_GROUPS_ON_WAY_IN);
			fp_facts_enter(&planner.flow, node, &planner.facts);
		}
		if (node->idle)
			continue;
		plan_node(&planner, node);
		plan_hoisted(&planner, node, fp_facts_hoisted_at(&planner.flow, node),
			     FP_GROUPS_BEFORE_JUMP);
		fp_facts_leave(&planner.flow, node, &planner.facts);
	}
	fp_groups_close(&planner.groups);
	for (uint32_t i = 0; planner.flow.stored && i < graph->count; i++)
		for (const struct fp_planned *p = graph->nodes[i].planned; p; p = p->next)
			if (p->point.kind == FP_CHECKPOINT_ACCESS)
				mark_for_stores(&planner.flow, p->point.check);
}
