#include "lib/translate/graph.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/translate/context.h"
#include "lib/translate/function.h"

#include <linux/rseq.h>

/* How soon after taking a table's address a function is taken to read it. */
enum { TABLE_USE = 8, LONGEST_TABLE = 4096 };

static struct fp_graph_node *node_at(const struct fp_graph *graph, uintptr_t address)
{
	size_t offset = address - graph->start;

	return offset < graph->size && graph->node_at[offset]
		       ? &graph->nodes[graph->node_at[offset] - 1]
		       : NULL;
}

static bool is_inside(const struct fp_graph *graph, uintptr_t address)
{
	return address - graph->start < graph->size;
}

static bool decode(struct fp_graph *graph)
{
	/* Copied, since compilers clear a structure of this size with a slow string instruction. */
	static const struct fp_graph_node blank = { .target = FP_NO_NODE };
	uint32_t count = 0;

	graph->node_at = memset(fp_workspace_take(graph->size * sizeof(uint32_t)), 0,
				graph->size * sizeof(uint32_t));
	graph->nodes = fp_workspace_take(0);
	for (uint32_t offset = 0; offset < graph->size; count++) {
		struct fp_graph_node *node = &graph->nodes[count];

		memcpy(node, &blank, sizeof(*node));
		node->offset = offset;
		if (!fp_instruction_decode(graph->bytes + offset, graph->size - offset,
					   &node->instruction))
			return false;
		graph->node_at[offset] = count + 1;
		offset += node->instruction.length;
	}
	graph->count = count;
	graph->nodes[count] =
		(struct fp_graph_node){ .offset = (uint32_t)graph->size, .live = FP_ALL_REGISTERS };
	fp_workspace_take((count + 1) * sizeof(*graph->nodes));
	return true;
}

static bool add_pad(uintptr_t pad, void *data)
{
	struct fp_graph_node *node = node_at(data, pad);

	if (node)
		node->leader = node->entry = node->root = true;
	return node;
}

static bool link_jump(struct fp_graph *graph, struct fp_graph_node *node)
{
	uintptr_t address = fp_node_target(graph, node);
	struct fp_graph_node *target = node_at(graph, address);

	if (!is_inside(graph, address)) {
		const struct fp_function *other = fp_function_at(graph->code, address);

		graph->is_part |= other && (!other->was_armed ||
					    address != fp_function_start(graph->code, other));
		return true;
	}
	if (!target)
		return false;
	node->target = (uint32_t)(target - graph->nodes);
	target->leader = true;
	target->loop |= target <= node;
	return true;
}

/* An address within a function, other than its start, is a second entry or a table. Returns the
 * function, if any. */
static struct fp_function *note_reference(struct fp_graph *graph, uintptr_t address)
{
	struct fp_function *other = fp_function_at(graph->code, address);

	graph->has_unarmed_callee |= other && !other->was_armed;
	if (other && other->was_armed && address != fp_function_start(graph->code, other))
		fp_function_keep_native(graph->code, other, FP_OBSTACLE_IRREGULAR_FUNCTION);
	return other;
}

static bool note_call(struct fp_graph *graph, struct fp_graph_node *node)
{
	uintptr_t target = fp_node_target(graph, node);
	bool is_own = is_inside(graph, target);
	const struct fp_function *callee = is_own ? graph->function : note_reference(graph, target);

	if (!callee)
		fp_arm_note_function(graph->code, target);
	else if (target == (is_own ? graph->start : fp_function_start(graph->code, callee)))
		node->callee = fp_code_offset(graph->code, callee);
	return !is_own || node->callee;
}

static bool is_read_soon(const struct fp_graph *graph, const struct fp_graph_node *node)
{
	fp_registers pointer = node->instruction.writes;
	const struct fp_graph_node *end = FP_MIN(node + TABLE_USE, graph->nodes + graph->count);

	while (++node < end && pointer) {
		if (node->instruction.role &&
		    fp_operand_registers(&node->instruction.operand) & pointer)
			return true;
		pointer &= ~node->instruction.kills;
	}
	return false;
}

/* An address of its own is fine only as that of a label. */
static bool note_own_address(struct fp_graph *graph, const struct fp_graph_node *node,
			     uintptr_t address)
{
	struct fp_graph_node *label = node_at(graph, address);

	if (address == graph->start && node->instruction.operation == FP_OP_ADDRESS)
		return true;
	if (!label || node->instruction.operation != FP_OP_ADDRESS || is_read_soon(graph, node))
		return false;
	label->leader = label->label = label->exposed = label->root = true;
	graph->has_labels = true;
	return true;
}

static bool is_far(const struct fp_graph *graph, uintptr_t address)
{
	struct fp_range area = graph->code->area;

	return FP_MAX(address, area.end) - FP_MIN(address, area.start) >= FP_JUMP_REACH;
}

static bool note_operand(struct fp_graph *graph, const struct fp_graph_node *node)
{
	const struct fp_instruction *instruction = &node->instruction;
	uintptr_t address = (uintptr_t)(intptr_t)instruction->operand.displacement;

	if (instruction->operand.base == FP_GPR_PC) {
		address = fp_node_target(graph, node);
		if (is_far(graph, address))
			return false;
	} else if (!instruction->role || !fp_range_has(graph->code->text, address)) {
		return true;
	}
	if (is_inside(graph, address))
		return note_own_address(graph, node, address);
	if (graph->function->was_armed)
		note_reference(graph, address);
	return true;
}

/* Does the node tell the kernel of a restartable sequence here? That is known by its addresses. */
static bool starts_restartable(const struct fp_graph *graph, const struct fp_graph_node *node)
{
	const struct fp_instruction *instruction = &node->instruction;
	uintptr_t descriptor = 0;
	uintptr_t head, start;

	if (instruction->operation == FP_OP_CONSTANT && instruction->has_operand)
		descriptor = (uintptr_t)instruction->immediate;
	else if (instruction->operation == FP_OP_ADDRESS &&
		 node[1].instruction.operation == FP_OP_MOVE && node[1].instruction.has_operand &&
		 node[1].instruction.source == instruction->destination)
		descriptor = fp_node_target(graph, node);
	return descriptor % _Alignof(struct rseq_cs) == 0 &&
	       fp_range_has(graph->code->image, descriptor) && fp_peek(descriptor, &head) &&
	       (uint32_t)head == 0 &&
	       fp_peek(descriptor + offsetof(struct rseq_cs, start_ip), &start) &&
	       start != graph->start && is_inside(graph, start);
}

/* Does it compute an address on the stack, from which any part of the red zone may be reached? */
static bool derives_from_stack(const struct fp_graph *graph,
			       const struct fp_instruction *instruction)
{
	fp_registers stack = FP_REGISTER(FP_STACK_POINTER) |
			     (graph->has_frame_pointer ? FP_REGISTER(FP_FRAME_POINTER) : 0);

	if (FP_REGISTER(instruction->destination) & stack)
		return false;
	if (fp_operand_registers(&instruction->operand) & stack)
		return instruction->operation == FP_OP_ADDRESS ||
		       instruction->operand.index != FP_GPR_NONE;
	return FP_REGISTER(instruction->source) & stack;
}

static void note_stack_use(struct fp_graph *graph, const struct fp_graph_node *node)
{
	const struct fp_instruction *instruction = &node->instruction;
	const struct fp_operand *operand = &instruction->operand;
	bool copies_pointer =
		instruction->operation == FP_OP_MOVE && instruction->source == FP_STACK_POINTER;

	if (fp_instruction_sets_frame_pointer(instruction) && node->offset &&
	    node[-1].instruction.operation == FP_OP_PUSH && !graph->has_calls &&
	    node[-1].instruction.destination == FP_FRAME_POINTER)
		graph->has_frame_pointer = true;
	else if (copies_pointer || derives_from_stack(graph, instruction) ||
		 (operand->base == FP_FRAME_POINTER && graph->has_frame_pointer &&
		  operand->displacement < -FP_RED_ZONE_LEFT))
		graph->red_zone_in_use = true;
	if (operand->base == FP_STACK_POINTER && operand->displacement < 0) {
		graph->below_stack_pointer = true;
		graph->red_zone_in_use |= operand->displacement < -FP_RED_ZONE_LEFT;
	}
}

/* A debugger's breakpoint has replaced the first byte of an instruction. Compilers put theirs where
 * nothing arrives. */
static bool is_padding_breakpoint(const struct fp_graph_node *node)
{
	return node->offset && node[-1].instruction.flow > FP_FLOW_BRANCH &&
	       (!fp_instruction_is_call(&node[-1].instruction) || node[1].instruction.length == 0 ||
		node[1].instruction.flow == FP_FLOW_BREAKPOINT);
}

/* Without optimisation, an addition to memory is a load, an addition and a store. */
static void note_count(struct fp_graph_node *store)
{
	struct fp_instruction *load = &store[-2].instruction;
	const struct fp_instruction *add = &store[-1].instruction;
	const struct fp_operand *from = &load->operand, *to = &store->instruction.operand;

	if (load->role == FP_ROLE_LOAD && load->operation == FP_OP_MOVE &&
	    add->operation == FP_OP_ADD_CONSTANT && add->destination == load->destination &&
	    store->instruction.operation == FP_OP_MOVE &&
	    store->instruction.source == add->destination &&
	    store->instruction.size == load->size && load->size >= sizeof(uint32_t) &&
	    !(fp_operand_registers(to) & FP_REGISTER(add->destination)) && from->base == to->base &&
	    from->index == to->index && from->scale_shift == to->scale_shift &&
	    from->displacement == to->displacement && !store->leader && !store[-1].leader)
		load->role = store->instruction.role = FP_ROLE_ACCUMULATE;
}

static bool note_node(struct fp_graph *graph, struct fp_graph_node *node)
{
	const struct fp_instruction *instruction = &node->instruction;

	note_stack_use(graph, node);
	graph->sets_direction |= instruction->operation == FP_OP_DIRECTION;
	if (instruction->operation == FP_OP_SHIFT &&
	    fp_move_is_client_request(graph->bytes + node->offset, graph->size - node->offset)) {
		/* It may do anything to the heap, and has a default answer that must be kept. */
		node->client_request = true;
		node->instruction.operation = FP_OP_SYNCHRONIZE;
		node->instruction.reads |= FP_CLIENT_REQUEST_READS;
		node->instruction.writes |= FP_CLIENT_REQUEST_WRITES;
	}
	if ((instruction->has_operand && !note_operand(graph, node)) ||
	    starts_restartable(graph, node))
		return false;
	/* Between two exchanges, the stack pointer may hold anything. */
	if (instruction->flow == FP_FLOW_NEXT)
		return instruction->operation != FP_OP_EXCHANGE ||
		       !(instruction->writes & FP_REGISTER(FP_STACK_POINTER));
	node[1].leader = true;
	node[1].entry |= fp_instruction_is_call(instruction);
	/* A profiler's hook comes before the prologue, even of a leaf. */
	graph->has_calls |=
		fp_instruction_is_call(instruction) && node != graph->nodes &&
		(node != graph->nodes + 1 || node[-1].instruction.operation != FP_OP_PADDING);
	switch (instruction->flow) {
	case FP_FLOW_BRANCH:
	case FP_FLOW_JUMP:
		return link_jump(graph, node);
	case FP_FLOW_CALL:
		return note_call(graph, node);
	case FP_FLOW_INDIRECT_JUMP:
		graph->has_indirect_jump |= instruction->operand.base != FP_GPR_PC;
		return true;
	case FP_FLOW_BREAKPOINT:
		return is_padding_breakpoint(node);
	default:
		return instruction->flow != FP_FLOW_IMMOVABLE;
	}
}

/* How far it is from table to the next address that the function takes, if that is under room. */
static size_t room_before_next(const struct fp_graph *graph, uintptr_t table, size_t room)
{
	for (const struct fp_graph_node *node = graph->nodes; node->offset < graph->size; node++)
		if (node->instruction.operand.base == FP_GPR_PC &&
		    fp_node_target(graph, node) > table)
			room = FP_MIN(room, fp_node_target(graph, node) - table);
	return room;
}

/* Takes what lies at table for a jump table for as long as it makes sense as one. A wrong guess
 * only makes the analysis more careful. */
static void read_table(struct fp_graph *graph, uintptr_t table, size_t entry_size)
{
	size_t room = fp_frames_readable(&graph->code->frames, table).end - table;

	for (size_t i = 0; i < FP_MIN(room / entry_size, LONGEST_TABLE); i++) {
		uintptr_t place = table + i * entry_size;
		uintptr_t address;

		/* The program may have made a guard page of its data. */
		if (!fp_peek(place, &address))
			return;
		if (entry_size == sizeof(int32_t))
			address = table + (uintptr_t)(intptr_t)(int32_t)address;
		if (!fp_range_has(graph->code->text, address))
			return;
		/* The next switch's distances, counted from this table, would also lead to code. */
		if (i == 0 && entry_size == sizeof(int32_t))
			room = room_before_next(graph, table, room);

		/* Some of a table's entries may lead to the function's cold part. */
		struct fp_graph_node *label = node_at(graph, address);
		if (label && label->offset)
			graph->has_labels = label->leader = label->label = label->exposed = true;
	}
}

static void read_tables(struct fp_graph *graph)
{
	for (const struct fp_graph_node *node = graph->nodes; node->offset < graph->size; node++) {
		const struct fp_operand *operand = &node->instruction.operand;

		if (operand->base == FP_GPR_PC && node->instruction.operation == FP_OP_ADDRESS) {
			read_table(graph, fp_node_target(graph, node), sizeof(int32_t));
			read_table(graph, fp_node_target(graph, node), sizeof(uintptr_t));
		} else if (operand->base == FP_GPR_NONE && operand->index != FP_GPR_NONE) {
			read_table(graph, (uintptr_t)operand->displacement, sizeof(uintptr_t));
		}
	}
}

static void reach(struct fp_graph *graph, uint32_t first, uint32_t *pending)
{
	size_t count = 0;

	for (pending[count++] = first; count;) {
		struct fp_graph_node *node = &graph->nodes[pending[--count]];

		for (; node->offset < graph->size && !node->reached; node++) {
			node->reached = true;
			if (node->target != FP_NO_NODE)
				pending[count++] = node->target;
			if (!fp_instruction_falls_through(&node->instruction))
				break;
		}
	}
}

/* What nothing is known to reach is code if other parts or indirect jumps may reach it. Otherwise
 * it stays as it is, and must be able to run there. */
static void find_reached(struct fp_graph *graph)
{
	uint32_t *pending = fp_workspace_take((graph->count + 1) * sizeof(*pending));

	for (uint32_t i = 0; i < graph->count; i++)
		if (graph->nodes[i].root || graph->nodes[i].label)
			reach(graph, i, pending);
	for (uint32_t i = 0; i < graph->count; i++) {
		struct fp_graph_node *node = &graph->nodes[i];

		if (node->reached || node->instruction.operation == FP_OP_PADDING ||
		    node->instruction.flow == FP_FLOW_BREAKPOINT)
			continue;
		if (graph->is_part || graph->has_indirect_jump) {
			node->leader = node->root = node->label = node->exposed = true;
			graph->has_labels = true;
			reach(graph, i, pending);
			continue;
		}
		node[1].exposed = true;
		if (node->target != FP_NO_NODE)
			graph->nodes[node->target].exposed = true;
	}
}

enum fp_obstacle fp_graph_build(struct fp_graph *graph, const struct fp_frame_entry *entry)
{
	if (!decode(graph))
		return FP_OBSTACLE_UNDECODABLE;
	graph->is_part |= entry->mid_frame;
	/* A fault or a cancellation may lead to a landing pad from any instruction. */
	if (entry->exception_table)
		graph->pinned |= FP_CALLEE_SAVED;
	add_pad(graph->start, graph);
	if (!fp_frames_each_pad(&graph->code->frames, entry, add_pad, graph))
		return FP_OBSTACLE_IRREGULAR_FUNCTION;
	for (uint32_t i = 0; i < graph->count; i++) {
		if (!note_node(graph, &graph->nodes[i]))
			return graph->nodes[i].instruction.flow == FP_FLOW_BREAKPOINT
				       ? FP_OBSTACLE_CODE_MODIFIED
				       : FP_OBSTACLE_IRREGULAR_FUNCTION;
	}
	if (graph->has_indirect_jump)
		read_tables(graph);
	find_reached(graph);
	for (uint32_t i = 2; graph->has_frame_pointer && i < graph->count; i++)
		if (graph->nodes[i].instruction.role == FP_ROLE_STORE)
			note_count(&graph->nodes[i]);

	/* A call overwrites the red zone, so a function that makes any keeps nothing there. What
	 * the other parts of a function keep there cannot be seen from this one. */
	graph->red_zone_in_use = (graph->red_zone_in_use || graph->is_part) &&
				 (!graph->has_calls || graph->below_stack_pointer);
	for (uint32_t i = 0; i < graph->count; i++)
		if (graph->nodes[i].leader)
			graph->nodes[i].facts = graph->leaders++;
	return FP_OBSTACLE_NONE;
}
