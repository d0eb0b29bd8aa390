#include "lib/translate/loops.h"

#include "lib/translate/context.h"

enum { LONGEST_LOOP = 256, MOST_LOOPS = 64 };

/* A jump back is also how a rare case, placed at the end, returns to the common path. */
static bool is_loop(const struct fp_graph *graph, struct fp_loop *loop)
{
	bool reached[LONGEST_LOOP + 1] = { true };

	for (uint32_t i = loop->first; i <= loop->last; i++) {
		const struct fp_graph_node *node = &graph->nodes[i];

		if (node->entry || node->root || node->label ||
		    fp_instruction_is_call(&node->instruction) ||
		    node->instruction.operation == FP_OP_SYNCHRONIZE)
			return false;
		if (!reached[i - loop->first])
			continue;
		loop->written |= node->instruction.writes;
		reached[i - loop->first + 1] |= fp_instruction_falls_through(&node->instruction);
		if (node->target > i && node->target <= loop->last)
			reached[node->target - loop->first] = true;
	}
	return reached[loop->last - loop->first];
}

size_t fp_loops_find(const struct fp_graph *graph, struct fp_loop **loops)
{
	size_t count = 0;

	*loops = fp_workspace_take(MOST_LOOPS * sizeof(**loops));
	for (uint32_t i = 0; i < graph->count && count < MOST_LOOPS; i++) {
		struct fp_loop loop = { graph->nodes[i].target, i, 0 };

		if (loop.first <= i && i - loop.first < LONGEST_LOOP && is_loop(graph, &loop))
			(*loops)[count++] = loop;
	}
	return count;
}
