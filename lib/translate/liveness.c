/* liveness.c - find which registers and flags may still be read at each instruction.
 *
 * The ABI proves little within a module: a compiler that sees both sides of a call keeps values in
 * any register that the callee leaves alone, and assembly answers in flags. So a register is dead
 * only where it is about to be overwritten. No compiler passes flags in or out, so those are also
 * dead at both ends of a function that is plainly a compiler's.
 */
#include "lib/translate/context.h"
#include "lib/translate/function.h"
#include "lib/translate/graph.h"

/* How far into a callee we look for what it overwrites. */
enum { CALLEE_INSTRUCTIONS = 10 };

/* What code does before it first branches or calls. */
struct opening {
	fp_registers lost; /* overwritten before it is read */
	bool is_compiled;  /* it makes a frame and stores its argument there, as at -O0 */
};

static struct opening opening_at(const struct fp_code *code, uintptr_t address)
{
	struct opening opening = { 0 };
	fp_registers read = 0;
	bool has_frame = false;

	for (size_t i = 0; i < CALLEE_INSTRUCTIONS; i++) {
		uint8_t bytes[FP_LONGEST_INSTRUCTION + 1];
		struct fp_instruction instruction;

		if (!fp_code_read(code, address, bytes))
			break;
		if (i == 0 && fp_patch_is_linkage(bytes))
			return (struct opening){ .lost = FP_LOST_IN_PLT };
		if (!fp_instruction_decode(bytes, FP_LONGEST_INSTRUCTION, &instruction))
			break;
		read |= instruction.reads;
		has_frame |= fp_instruction_sets_frame_pointer(&instruction);
		opening.is_compiled |= has_frame && fp_instruction_stores_argument(&instruction);
		opening.lost |= (instruction.kills | (opening.is_compiled ? FP_FLAGS : 0)) & ~read;
		if (instruction.flow != FP_FLOW_NEXT)
			break;
		address += instruction.length;
	}
	return opening;
}

static const struct fp_function *looked_at(const struct fp_code *code, struct fp_function *function,
					   uintptr_t start)
{
	if (!function->lost) {
		struct opening opening = opening_at(code, start);

		function->lost = opening.lost | FP_REGISTER(FP_STACK_POINTER);
		function->is_compiled = opening.is_compiled;
	}
	return function;
}

static fp_registers live_at_callee(const struct fp_graph *graph, const struct fp_graph_node *node)
{
	uintptr_t target = fp_node_target(graph, node);
	struct fp_function *callee = node->callee ? fp_code_data(graph->code, node->callee)
						  : fp_function_at(graph->code, target);

	if (!callee || target != fp_function_start(graph->code, callee))
		return FP_ALL_REGISTERS & ~(callee ? 0 : opening_at(graph->code, target).lost);
	return FP_ALL_REGISTERS & ~looked_at(graph->code, callee, target)->lost;
}

/* What is live on the ways out of a node that do not stay in the function. */
static fp_registers live_outside(const struct fp_graph *graph, const struct fp_graph_node *node)
{
	switch (node->instruction.flow) {
	case FP_FLOW_NEXT:
		return 0;
	case FP_FLOW_BRANCH:
	case FP_FLOW_JUMP:
		return node->target == FP_NO_NODE ? live_at_callee(graph, node) : 0;
	case FP_FLOW_CALL:
		return live_at_callee(graph, node);
	/* Nobody knows what will run, so nobody can have agreed on flags with it. */
	case FP_FLOW_INDIRECT_CALL:
	case FP_FLOW_INDIRECT_JUMP:
		return FP_GENERAL_REGISTERS;
	case FP_FLOW_RETURN:
		return graph->has_frame_pointer &&
				       looked_at(graph->code, graph->function, graph->start)
					       ->is_compiled
			       ? FP_GENERAL_REGISTERS
			       : FP_ALL_REGISTERS;
	default:
		return FP_ALL_REGISTERS;
	}
}

/* Without outside, counts only the reads that the function itself makes. */
static void solve(struct fp_graph *graph, const fp_registers *outside)
{
	graph->nodes[graph->count].live = outside ? FP_ALL_REGISTERS : 0;
	for (bool changed = true; changed;) {
		changed = false;
		for (uint32_t i = graph->count; i-- > 0;) {
			struct fp_graph_node *node = &graph->nodes[i];
			const struct fp_instruction *instruction = &node->instruction;
			fp_registers after = outside ? outside[i] : 0;

			if (instruction->flow <= FP_FLOW_BRANCH)
				after |= node[1].live;
			if (node->target != FP_NO_NODE)
				after |= graph->nodes[node->target].live;

			fp_registers live = instruction->reads | (after & ~instruction->kills);
			changed |= node->loop && live != node->live;
			node->live = live;
		}
	}
}

/* A compiler moves a comparison ahead of a switch if all its cases begin with it. The cases of a
 * switch in a function's cold part may lie in the other part, where we cannot see them. */
static bool labels_read_flags(struct fp_graph *graph)
{
	if (graph->is_part && !graph->function->was_armed)
		return true;
	if (!graph->has_labels)
		return false;
	solve(graph, NULL);
	for (uint32_t i = 0; i < graph->count; i++)
		if (graph->nodes[i].label && graph->nodes[i].live & FP_FLAGS)
			return true;
	return false;
}

/* A value that nothing reads was put there for a signal handler to see, or to be left there if the
 * handler skips the instruction that faults, or for a mock that takes the place of a callee. */
static void pin_unread_values(struct fp_graph *graph)
{
	for (uint32_t i = 0; i < graph->count; i++) {
		const struct fp_instruction *instruction = &graph->nodes[i].instruction;

		if (instruction->operation == FP_OP_CONSTANT ||
		    instruction->operation == FP_OP_MOVE || instruction->operation == FP_OP_ADDRESS)
			graph->pinned |= instruction->kills & FP_GENERAL_REGISTERS &
					 ~graph->nodes[i + 1].live;
	}
}

void fp_liveness_find(struct fp_graph *graph)
{
	fp_registers *outside = fp_workspace_take(graph->count * sizeof(*outside));
	bool keeps_flags = graph->has_indirect_jump && labels_read_flags(graph);

	for (uint32_t i = 0; i < graph->count; i++) {
		outside[i] = live_outside(graph, &graph->nodes[i]);
		if (keeps_flags && graph->nodes[i].instruction.flow == FP_FLOW_INDIRECT_JUMP)
			outside[i] |= FP_FLAGS;
	}
	solve(graph, outside);
	pin_unread_values(graph);
	/* Unwinders read the frame pointer until the instruction that overwrites it. */
	graph->pinned |= FP_REGISTER(FP_FRAME_POINTER);
}
