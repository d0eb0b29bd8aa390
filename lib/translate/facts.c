#include "lib/translate/facts.h"

#include "lib/translate/context.h"
#include "lib/translate/loops.h"

enum { SEEN_BITS = 9, MOST_HOISTED = 12 };

/* The tests in this file are joined by & and |: which way they go is too hard to predict. */

FP_INLINE bool is_in_module(const struct fp_graph *graph, int32_t number)
{
	return fp_range_has(graph->code->image, (uintptr_t)(intptr_t)number);
}

FP_INLINE bool points_elsewhere(const struct fp_graph *graph, const struct fp_facts *facts,
				const struct fp_operand *operand)
{
	/* Without a scale, either register may be the pointer. */
	fp_registers pointers = FP_REGISTER(operand->base) | (fp_registers)!operand->scale_shift
								     << operand->index;

	return (pointers & facts->not_heap) | (unsigned)is_in_module(graph, operand->displacement) |
	       !fp_operand_registers(operand);
}

bool fp_facts_rule_out(const struct fp_graph *graph, const struct fp_facts *facts,
		       const struct fp_instruction *instruction)
{
	/* Each of a string instruction's registers is a pointer. */
	if (instruction->lanes.kind >= FP_LANES_COPY)
		return !(fp_operand_registers(&instruction->operand) & ~facts->not_heap);
	if (instruction->lanes.kind == FP_LANES_SCATTERED &&
	    instruction->operand.base == FP_GPR_NONE)
		return false;
	return points_elsewhere(graph, facts, &instruction->operand);
}

FP_INLINE fp_accesses bit_of(const struct fp_flow_facts *flow, const struct fp_graph_node *node)
{
	unsigned bit = flow->bit_of[node - flow->graph->nodes];

	return bit ? (fp_accesses)1 << (bit - 1) : 0;
}

bool fp_facts_rely(struct fp_flow_facts *flow, const struct fp_graph_node *node,
		   const struct fp_facts *facts)
{
	fp_accesses checked = bit_of(flow, node) & facts->checked;

	if (node->instruction.role == FP_ROLE_STORE)
		flow->stored |= checked;
	return checked;
}

bool fp_facts_store_relies(const struct fp_flow_facts *flow, const struct fp_graph_node *node)
{
	return bit_of(flow, node) & flow->stored;
}

#define IS(name) (instruction->operation == FP_OP_##name)

FP_INLINE void step(const struct fp_flow_facts *flow, const struct fp_graph_node *node,
		    struct fp_facts *facts)
{
	const struct fp_graph *graph = flow->graph;
	const struct fp_instruction *instruction = &node->instruction;
	fp_registers written = instruction->writes & FP_GENERAL_REGISTERS;
	fp_registers destination = FP_REGISTER(instruction->destination);
	fp_registers source = FP_REGISTER(instruction->source);
	bool elsewhere = points_elsewhere(graph, facts, &instruction->operand);
	bool from_not_heap = source & facts->not_heap;
	bool adds = IS(ADD) | IS(ADD_CONSTANT);
	bool is_not_heap = ((instruction->width == sizeof(uintptr_t)) &
			    (((IS(MOVE) | adds) & from_not_heap) | (IS(ADDRESS) & elsewhere) |
			     (adds & (bool)(destination & facts->not_heap)))) |
			   (IS(CONSTANT) & (instruction->immediate_size == sizeof(int32_t)) &
			    is_in_module(graph, instruction->immediate));
	/* A load that may be from the heap is judged by the shadow. */
	bool is_local = elsewhere & (instruction->operand.base != FP_GPR_PC);
	bool is_copy =
		IS(MOVE) & (instruction->has_operand ? is_local : !(source & facts->computed));
	bool is_watched = IS(COMPARE) & (node[1].instruction.flow == FP_FLOW_BRANCH);
	fp_registers copies = destination & written & -(fp_registers)is_copy;

	facts->checked |= bit_of(flow, node);
	facts->computed |=
		(destination | source) & FP_GENERAL_REGISTERS & -(fp_registers)is_watched;
	if (fp_instruction_is_call(instruction))
		written = copies = FP_GENERAL_REGISTERS & ~FP_CALLEE_SAVED;
	if (fp_instruction_is_call(instruction) || IS(SYNCHRONIZE))
		facts->checked = 0;
	facts->not_heap = (facts->not_heap & ~written) | fp_facts_stack_registers(graph) |
			  (destination & written & -(fp_registers)is_not_heap);
	facts->computed = (facts->computed | written) & ~copies;
	for (written &= flow->used; written && facts->checked; written &= written - 1)
		facts->checked &= ~flow->using[__builtin_ctz(written)];
}

static uint64_t key_of(const struct fp_instruction *instruction)
{
	const struct fp_operand *operand = &instruction->operand;

	return (uint64_t)(uint32_t)operand->displacement << 32 | (uint32_t)instruction->size << 24 |
	       (uint32_t)operand->scale_shift << 16 | (uint32_t)operand->index << 8 | operand->base;
}

static bool can_have_bit(const struct fp_graph *graph, const struct fp_instruction *instruction)
{
	fp_registers parts = fp_operand_registers(&instruction->operand);

	return instruction->role && !instruction->lanes.kind && parts &&
	       !(parts & fp_facts_stack_registers(graph));
}

static void give_bit(struct fp_flow_facts *flow, uint32_t node)
{
	fp_registers parts = fp_operand_registers(&flow->graph->nodes[node].instruction.operand);

	if (flow->bit_of[node] || flow->bit_count == FP_ACCESS_BITS)
		return;
	for (flow->used |= parts; parts; parts &= parts - 1)
		flow->using[__builtin_ctz(parts)] |= (fp_accesses)1 << flow->bit_count;
	flow->example[flow->bit_count] = node;
	flow->bit_of[node] = (uint8_t)++flow->bit_count;
}

/* Gives a bit to each access that comes again before a different one has displaced it here. */
static void number_accesses(struct fp_flow_facts *flow)
{
	const struct fp_graph *graph = flow->graph;
	unsigned bits = FP_MIN(fp_log2(graph->count) + 1, SEEN_BITS);
	uint32_t seen[1 << SEEN_BITS];

	memset(seen, 0, sizeof(*seen) << bits);
	flow->bit_of = memset(fp_workspace_take(graph->count), 0, graph->count);
	for (uint32_t i = 0; i < graph->count; i++) {
		const struct fp_instruction *instruction = &graph->nodes[i].instruction;

		if (!graph->nodes[i].candidate || !can_have_bit(graph, instruction))
			continue;

		uint64_t key = key_of(instruction);
		uint32_t *place = &seen[fp_hash_mix(0, key) * FP_HASH_MULTIPLIER >> (64 - bits)];
		if (!*place || key_of(&graph->nodes[*place - 1].instruction) != key) {
			*place = i + 1;
			continue;
		}
		give_bit(flow, *place - 1);
		flow->bit_of[i] = flow->bit_of[*place - 1];
	}
}

static fp_accesses find_invariants(struct fp_flow_facts *flow, const struct fp_loop *loop)
{
	fp_accesses invariants = 0;
	size_t count = 0;

	for (uint32_t i = loop->first; i <= loop->last && count < MOST_HOISTED; i++) {
		const struct fp_graph_node *node = &flow->graph->nodes[i];

		if (!can_have_bit(flow->graph, &node->instruction) ||
		    fp_operand_registers(&node->instruction.operand) & loop->written)
			continue;
		give_bit(flow, i);
		count += !(invariants & bit_of(flow, node));
		invariants |= bit_of(flow, node);
	}
	return invariants;
}

static void hoist_from_loops(struct fp_flow_facts *flow)
{
	const struct fp_graph *graph = flow->graph;
	struct fp_loop *loops;

	for (size_t left = fp_loops_find(graph, &loops); left--;) {
		const struct fp_loop *loop = &loops[left];
		fp_accesses invariants = find_invariants(flow, loop);

		if (!invariants)
			continue;
		if (!flow->hoisted) {
			size_t size = (graph->leaders + 1) * sizeof(*flow->hoisted);

			flow->hoisted = memset(fp_workspace_take(size), 0, size);
		}
		flow->hoisted[graph->nodes[loop->first].facts].before |= invariants;
		for (uint32_t i = 0; i < graph->count; i++) {
			uint32_t target = graph->nodes[i].target;

			if (target >= loop->first && target <= loop->last &&
			    (i < loop->first || i > loop->last))
				flow->hoisted[fp_facts_after(graph, &graph->nodes[i])].at_jump |=
					invariants;
		}
	}
}

/* Returns whether that changed anything. */
static bool meet(struct fp_facts *into, const struct fp_facts *from)
{
	struct fp_facts before = *into;

	if (!from->known)
		return false;
	if (!into->known) {
		*into = *from;
		return true;
	}
	into->checked &= from->checked;
	into->not_heap &= from->not_heap;
	into->computed &= from->computed;
	return into->checked != before.checked || into->not_heap != before.not_heap ||
	       into->computed != before.computed;
}

void fp_facts_enter(struct fp_flow_facts *flow, const struct fp_graph_node *leader,
		    struct fp_facts *facts)
{
	struct fp_facts *here = &flow->at_leader[leader->facts];

	facts->checked |= fp_facts_hoisted_before(flow, leader);
	meet(here, facts);
	if (leader->label)
		meet(here, &flow->at_indirect_jumps);
	*facts = here->known
			 ? *here
			 : (struct fp_facts){ .not_heap = fp_facts_stack_registers(flow->graph) };
}

bool fp_facts_leave(struct fp_flow_facts *flow, const struct fp_graph_node *node,
		    struct fp_facts *facts)
{
	const struct fp_graph *graph = flow->graph;
	bool again = false;

	step(flow, node, facts);
	if (node->instruction.flow == FP_FLOW_NEXT)
		return false;
	if (node->target != FP_NO_NODE) {
		const struct fp_graph_node *target = &graph->nodes[node->target];

		facts->checked |= fp_facts_hoisted_at(flow, node);
		again = meet(&flow->at_leader[target->facts], facts) && target <= node;
	}
	if (node->instruction.flow == FP_FLOW_INDIRECT_JUMP)
		again = meet(&flow->at_indirect_jumps, facts) && graph->has_labels;
	facts->known &= fp_instruction_falls_through(&node->instruction);
	return again;
}

/* Returns whether another pass is needed. */
static bool pass(struct fp_flow_facts *flow)
{
	const struct fp_graph *graph = flow->graph;
	struct fp_facts facts = { 0 };
	bool again = false;

	for (const struct fp_graph_node *node = graph->nodes; node->offset < graph->size; node++) {
		if (node->leader)
			fp_facts_enter(flow, node, &facts);
		if (facts.known && !node->idle)
			again |= fp_facts_leave(flow, node, &facts);
	}
	return again;
}

void fp_facts_find(const struct fp_graph *graph, struct fp_flow_facts *flow)
{
	const struct fp_facts nothing = { .not_heap = fp_facts_stack_registers(graph),
					  .known = true };
	bool leads_back = graph->has_labels;

	*flow = (struct fp_flow_facts){ .graph = graph };
	flow->at_leader = fp_workspace_take(graph->leaders * sizeof(*flow->at_leader));
	for (const struct fp_graph_node *node = graph->nodes; node->offset < graph->size; node++) {
		if (!node->leader)
			continue;
		flow->at_leader[node->facts] = node->root ? nothing : (struct fp_facts){ 0 };
		leads_back |= node->loop;
	}
	number_accesses(flow);
	if (leads_back && !graph->careful)
		hoist_from_loops(flow);
	while (leads_back && pass(flow))
		continue;
}
