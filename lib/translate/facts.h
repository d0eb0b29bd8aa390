/* facts.h - what is known of the registers at each point of a function, on every path to it. */
#ifndef FP_TRANSLATE_FACTS_H
#define FP_TRANSLATE_FACTS_H

#include "lib/translate/graph.h"

/* A bit for each access that the function makes more than once. */
typedef unsigned __int128 fp_accesses;
#define FP_ACCESS_BITS 128

struct fp_facts {
	/* Checked since their registers last changed, and since the last call. */
	fp_accesses checked;
	fp_registers not_heap; /* point into the stack or the module */
	fp_registers computed; /* hold no mere copy of an argument, a result or a local variable */
	bool known;	       /* some path leads here */
};

struct fp_flow_facts {
	const struct fp_graph *graph;
	struct fp_facts *at_leader, at_indirect_jumps;
	fp_registers used; /* by any access that has a bit */
	size_t bit_count;
	uint32_t example[FP_ACCESS_BITS]; /* for each bit, a node that makes the access */
	/* For each leader, and the end: the accesses of a loop whose addresses do not change in it,
	 * and which are checked on the way in. NULL if there are none. */
	struct {
		fp_accesses before;  /* between the previous node and the leader */
		fp_accesses at_jump; /* before the previous node, which is a jump */
	} * hoisted;
	fp_accesses stored;		 /* by a store that relies on an earlier check */
	uint8_t *bit_of;		 /* for each node: its access's bit, plus one; or 0 */
	fp_accesses using[FP_GPR_COUNT]; /* the accesses that each register is part of */
};

/* Those that point into the stack throughout. */
static inline fp_registers fp_facts_stack_registers(const struct fp_graph *graph)
{
	return FP_REGISTER(FP_STACK_POINTER) |
	       (graph->has_frame_pointer ? FP_REGISTER(FP_FRAME_POINTER) : 0);
}

/* Prepares for one last walk over the nodes in order, which makes the following two calls. A
 * function in which nothing leads back needs no other. */
void fp_facts_find(const struct fp_graph *graph, struct fp_flow_facts *flow);

/* Turns the facts after the previous node into those before a leader. */
void fp_facts_enter(struct fp_flow_facts *flow, const struct fp_graph_node *leader,
		    struct fp_facts *facts);
/* Turns those before a node into those after it. Returns whether that has changed earlier ones. */
bool fp_facts_leave(struct fp_flow_facts *flow, const struct fp_graph_node *node,
		    struct fp_facts *facts);

/* The number of the leader that follows a jump. */
static inline uint32_t fp_facts_after(const struct fp_graph *graph,
				      const struct fp_graph_node *jump)
{
	return jump[1].offset < graph->size ? jump[1].facts : graph->leaders;
}

static inline fp_accesses fp_facts_hoisted_before(const struct fp_flow_facts *flow,
						  const struct fp_graph_node *leader)
{
	return flow->hoisted ? flow->hoisted[leader->facts].before : 0;
}

static inline fp_accesses fp_facts_hoisted_at(const struct fp_flow_facts *flow,
					      const struct fp_graph_node *node)
{
	return flow->hoisted && node->target != FP_NO_NODE
		       ? flow->hoisted[fp_facts_after(flow->graph, node)].at_jump
		       : 0;
}

/* The registers and flags of which no fact outlasts the instruction. */
static inline fp_registers fp_facts_voided_by(const struct fp_graph *graph,
					      const struct fp_instruction *instruction)
{
	if (fp_instruction_is_call(instruction))
		return (FP_ALL_REGISTERS & ~FP_CALLEE_SAVED) | fp_facts_stack_registers(graph);
	return instruction->flow >= FP_FLOW_RETURN ? FP_ALL_REGISTERS : 0;
}

/* Is the operand certainly not in the heap? */
bool fp_facts_rule_out(const struct fp_graph *graph, const struct fp_facts *facts,
		       const struct fp_instruction *instruction);
/* After the last walk: may a store go unchecked because this access is checked? */
bool fp_facts_store_relies(const struct fp_flow_facts *flow, const struct fp_graph_node *node);
/* Has the same access been checked before? If so, this one is taken to rely on that. */
bool fp_facts_rely(struct fp_flow_facts *flow, const struct fp_graph_node *node,
		   const struct fp_facts *facts);

#endif
