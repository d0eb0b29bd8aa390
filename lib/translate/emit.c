/* emit.c - write a function's copy. */
#include "lib/translate/context.h"
#include "lib/translate/function.h"
#include "lib/translate/plan.h"

enum { LOOP_ALIGN = 16, LOOP_PADDING = 10, ENTRY_ALIGN = 16 };
/* The most data for a node: a checkpoint with its jump, a link, and its part of the original. */
enum { NODE_DATA = 256 };

struct emitter {
	struct fp_graph *graph;
	struct fp_assembler hot, cold;
	struct forward {
		fp_link *link;
		uint32_t node;
	} * forwards;
	size_t forward_count;
};

static struct fp_leeway leeway_at(const struct fp_graph *graph, const struct fp_graph_node *node)
{
	return (struct fp_leeway){ node->live | graph->pinned, graph->red_zone_in_use };
}

static void *keep(struct fp_code *code, const void *data, size_t size)
{
	return memcpy(fp_code_allocate(code, size), data, size);
}

static struct fp_checkpoint *new_point(struct emitter *e, const struct fp_graph_node *node,
				       enum fp_checkpoint_kind kind)
{
	struct fp_checkpoint *point = fp_code_allocate(e->graph->code, sizeof(*point));

	*point = (struct fp_checkpoint){ .kind = kind,
					 .offset = node->offset,
					 .function = e->graph->start };
	return point;
}

/* A callout that can be switched off. */
static uint8_t *emit_hooked_callout(struct emitter *e, const struct fp_checkpoint *point)
{
	uint8_t *hook = fp_assemble_hook(&e->hot);

	fp_patch_hook(hook, (uintptr_t)e->cold.at);
	fp_assemble_begin(&e->cold, point->offset, true);
	fp_assemble_callout(&e->cold, point);
	fp_assemble_jump(&e->cold, (uintptr_t)e->hot.at);
	return hook;
}

/* An interrupted call is restarted only if the code just before it tells its number, and a callout
 * now stands between the two. */
static void name_system_call(struct emitter *e, const struct fp_graph_node *node)
{
	while (node->offset && !node->leader) {
		const struct fp_instruction *earlier = &(--node)->instruction;

		if (earlier->operation == FP_OP_CONSTANT && earlier->destination == FP_RAX)
			fp_move_name_system_call(&e->hot, (uint32_t)earlier->immediate);
		if (earlier->writes & FP_REGISTER(FP_RAX))
			return;
	}
}

static void emit_checkpoint(struct emitter *e, const struct fp_graph_node *node,
			    const struct fp_checkpoint *planned)
{
	struct fp_code *code = e->graph->code;
	struct fp_checkpoint *point = keep(code, planned, sizeof(*point));

	fp_assemble_begin(&e->hot, node->offset, true);
	if (point->kind <= FP_CHECKPOINT_LANES)
		point->check =
			keep(code, point->check,
			     sizeof(*point->check) +
				     point->check->count * sizeof(point->check->accesses[0]));
	switch (point->kind) {
	case FP_CHECKPOINT_ACCESS:
		fp_check_assemble(point->check, leeway_at(e->graph, node), point, &e->hot,
				  &e->cold);
		break;
	case FP_CHECKPOINT_VALUE:
		fp_check_assemble_value(point->value.gpr, point->value.memory,
					fp_translator.suspect_value, point, &e->hot, &e->cold);
		break;
	case FP_CHECKPOINT_FRAME:
		point->frame.hook = emit_hooked_callout(e, point);
		break;
	case FP_CHECKPOINT_SYSTEM_CALL:
		fp_assemble_callout(&e->hot, point);
		name_system_call(e, node);
		break;
	default:
		fp_assemble_callout(&e->hot, point);
	}
}

/* Where a jump out of the function should lead. Another part of it may not have been translated. */
static void link_outside(struct emitter *e, const struct fp_graph_node *node, fp_link *link,
			 uintptr_t target)
{
	struct fp_code *code = e->graph->code;
	struct fp_function *other = fp_function_at(code, target);

	fp_link_set(link, target);
	if (!other)
		return;
	if (other->was_armed && target == fp_function_start(code, other)) {
		fp_install_link(code, e->graph->function, link, other);
		return;
	}

	struct fp_checkpoint *point = new_point(e, node, FP_CHECKPOINT_EXIT);
	/* The jump has happened by now, so this must not be taken for the instruction again. */
	fp_assemble_begin(&e->cold, node->offset, false);
	point->exit.target = target;
	point->exit.hook = fp_assemble_hook(&e->cold);
	fp_link_set(link, (uintptr_t)point->exit.hook);
	fp_assemble_callout(&e->cold, point);
}

static void emit_branch(struct emitter *e, const struct fp_graph_node *node)
{
	const struct fp_graph *graph = e->graph;
	uintptr_t known =
		node->target == FP_NO_NODE ? 0 : (uintptr_t)graph->nodes[node->target].copy;
	fp_link *link =
		fp_move_branch(&e->hot, &node->instruction, graph->bytes + node->offset, known);

	if (node->target == FP_NO_NODE)
		link_outside(e, node, link, fp_node_target(graph, node));
	else if (!known)
		e->forwards[e->forward_count++] = (struct forward){ link, node->target };
}

static void emit_instruction(struct emitter *e, const struct fp_graph_node *node)
{
	const struct fp_graph *graph = e->graph;
	const struct fp_instruction *instruction = &node->instruction;

	fp_assemble_begin(&e->hot, node->offset, false);
	if (fp_instruction_is_call(instruction)) {
		fp_assemble_jump(&e->hot, fp_node_address(graph, node));
	} else if (fp_instruction_is_direct(instruction)) {
		emit_branch(e, node);
	} else if (instruction->flow == FP_FLOW_INDIRECT_JUMP &&
		   instruction->operand.base != FP_GPR_PC &&
		   (graph->has_labels || graph->is_part)) {
		struct fp_checkpoint *point = new_point(e, node, FP_CHECKPOINT_LOOKUP);

		point->jump = keep(graph->code, instruction, sizeof(*instruction));
		fp_move_indirect_jump(instruction, leeway_at(graph, node), &graph->code->table,
				      point, &e->hot, &e->cold);
	} else if (instruction->operation != FP_OP_PADDING) {
		fp_move_plain(&e->hot, instruction, graph->bytes + node->offset,
			      fp_node_address(graph, node));
	}
}

/* Room is tested node by node: the worst case for a whole function is far too much. */
static bool has_room(const struct emitter *e, const struct fp_graph_node *node)
{
	const struct fp_code *code = e->graph->code;
	size_t points = 2;

	for (const struct fp_planned *planned = node->planned; planned; planned = planned->next)
		points++;

	size_t size = points * FP_CHECK_CODE_SIZE;
	size_t origins = e->hot.origin_count + e->cold.origin_count + points * FP_CHECK_ORIGINS;
	return size < (size_t)(code->hot.end - e->hot.at) &&
	       size < (size_t)(code->cold.end - e->cold.at) &&
	       (size_t)FP_MAX(e->hot.at - e->hot.start, e->cold.at - e->cold.start) + size <
		       (size_t)1 << FP_ORIGIN_AT_BITS &&
	       fp_region_has(&code->data, size + origins * sizeof(struct fp_origin) +
						  (size_t)e->graph->count * NODE_DATA);
}

static struct fp_origin *take_origins(const struct fp_graph *graph)
{
	return fp_workspace_take(sizeof(struct fp_origin) *
				 ((graph->count + (size_t)1) * FP_MOVE_ORIGINS +
				  (size_t)graph->planned * FP_CHECK_ORIGINS));
}

static bool emit_nodes(struct emitter *e)
{
	struct fp_graph *graph = e->graph;
	struct fp_graph_node *node = graph->nodes;

	for (; node->offset < graph->size; node++) {
		if ((node->leader || node->planned || (node - graph->nodes) % 16 == 0) &&
		    !has_room(e, node))
			return false;
		const struct fp_planned *planned = node->planned;
		for (; planned && planned->on_way_in; planned = planned->next)
			emit_checkpoint(e, node, &planned->point);
		if (node->loop) {
			fp_assemble_begin(&e->hot, node->offset, true);
			fp_assemble_align(&e->hot, LOOP_ALIGN, LOOP_PADDING);
		}
		node->copy = e->hot.at;
		for (; planned; planned = planned->next)
			emit_checkpoint(e, node, &planned->point);
		emit_instruction(e, node);
	}
	/* Assembly may run on into the next function. */
	if (node[-1].instruction.flow <= FP_FLOW_BRANCH) {
		fp_assemble_begin(&e->hot, (uint32_t)(graph->size + graph->padding), false);
		fp_assemble_jump(&e->hot, graph->start + graph->size + graph->padding);
	}
	return true;
}

struct fp_copy *fp_emit_copy(struct fp_graph *graph)
{
	struct fp_code *code = graph->code;
	struct emitter e = { .graph = graph };

	if (code->hot_pieces.count == code->hot_pieces.capacity ||
	    code->cold_pieces.count == code->cold_pieces.capacity)
		return NULL;
	code->hot.at = (uint8_t *)fp_align_up((uintptr_t)code->hot.at, ENTRY_ALIGN);
	e.forwards = fp_workspace_take(graph->count * sizeof(*e.forwards));
	e.hot = fp_code_assembler(code, &code->hot, take_origins(graph));
	e.cold = fp_code_assembler(code, &code->cold, take_origins(graph));
	if (!emit_nodes(&e)) {
		/* Links to other functions have been noted, so these bytes cannot serve again. */
		code->hot.at = e.hot.at;
		code->cold.at = e.cold.at;
		return NULL;
	}
	for (size_t i = 0; i < e.forward_count; i++)
		fp_link_set(e.forwards[i].link, (uintptr_t)graph->nodes[e.forwards[i].node].copy);

	struct fp_copy *copy = fp_code_allocate(code, sizeof(*copy));
	copy->size = (uint32_t)(graph->size + graph->padding);
	copy->original = keep(code, graph->bytes, copy->size);
	if (e.cold.at != e.cold.start)
		fp_code_add_piece(code, &e.cold, graph->start,
				  fp_code_allocate(code, sizeof(struct fp_piece)));
	fp_code_add_piece(code, &e.hot, graph->start, &copy->piece);
	return copy;
}
