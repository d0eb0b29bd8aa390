/* graph.h - one function, decoded, with what the later stages find out about it.
 *
 * It lies in the workspace, and needs the translator's lock.
 */
#ifndef FP_TRANSLATE_GRAPH_H
#define FP_TRANSLATE_GRAPH_H

#include "lib/translate/code.h"

#define FP_LARGEST_FUNCTION (((size_t)1 << FP_ORIGIN_OFFSET_BITS) - FP_KIB)
#define FP_NO_NODE UINT32_MAX

struct fp_planned;

struct fp_graph_node {
	struct fp_instruction instruction;
	uint32_t offset;
	uint32_t target;   /* the node that a direct jump within the function leads to */
	fp_registers live; /* before it */
	bool leader : 1;   /* more than the previous node may lead here */
	bool entry : 1;	   /* the start, a return address or a landing pad */
	bool root : 1;	  /* may be reached from outside the function, with anything in registers */
	bool label : 1;	  /* an indirect jump may lead here */
	bool reached : 1; /* from a root or a label; otherwise it may well be data */
	bool exposed : 1; /* code that runs in place may jump here */
	bool loop : 1;	  /* a jump leads back to it */
	bool accessed : 1;	 /* its access is checked, here or earlier */
	bool client_request : 1; /* one of Valgrind's begins here */
	bool candidate : 1;	 /* it may need a checkpoint, depending on the facts */
	bool idle : 1;		 /* no candidate, and what it does to the facts is soon void */
	uint32_t facts;		 /* the number of a leader */
	uint32_t callee; /* whose start a call leads to, as an offset in the module's data */
	struct fp_planned *planned; /* what comes before it */
	uint8_t *copy;
};

struct fp_graph {
	struct fp_code *code;
	struct fp_function *function;
	uintptr_t start;
	size_t size, padding;
	const uint8_t *bytes;
	struct fp_graph_node *nodes; /* and one more, at the end */
	uint32_t count, leaders, planned;
	uint32_t *node_at; /* for each offset, a node's number plus one, or 0 */
	bool is_part;	   /* of a function whose other parts jump to it, and it to them */
	bool has_calls, has_indirect_jump, has_labels, has_frame_pointer;
	bool careful; /* each access gets a check of its own, right before it */
	bool red_zone_in_use, sets_direction;
	bool has_unarmed_callee;  /* which only a translated caller leads to its copy */
	bool below_stack_pointer; /* it addresses something there */
	fp_registers pinned;	  /* never to be borrowed without saving */
};

/* bytes is the function's code and padding, with 16 readable bytes after them. Other functions that
 * it turns out to enter irregularly are kept native. */
enum fp_obstacle fp_graph_build(struct fp_graph *graph, const struct fp_frame_entry *entry);

/* If it has nothing to check, need it not be moved? */
static inline bool fp_graph_may_stay(const struct fp_graph *graph)
{
	return !graph->is_part && !graph->has_unarmed_callee;
}

static inline uintptr_t fp_node_address(const struct fp_graph *graph,
					const struct fp_graph_node *node)
{
	return graph->start + node->offset;
}

static inline uintptr_t fp_node_target(const struct fp_graph *graph,
				       const struct fp_graph_node *node)
{
	return fp_instruction_target(&node->instruction, fp_node_address(graph, node));
}

/* Sets each node's live. */
void fp_liveness_find(struct fp_graph *graph);

#endif
