/* install.c - patch a function so that it leads to its copy, and undo that.
 *
 * Calls stay, and so does a run of instructions from a return address to the next call or return if
 * it has nothing to check. Each other entry gets a jump; or a short jump to one, if the next thing
 * that must stay is too near. All else becomes traps, which catch an entry that nobody foresaw.
 */
#include "lib/translate/context.h"
#include "lib/translate/function.h"

#include <stdatomic.h>

/* What each byte of the function is wanted for. */
enum use { DEAD, EXPOSED, TAKEN };

struct caller {
	uint32_t next;
	uint32_t function;
	fp_link *link;
};

struct installer {
	struct fp_graph *graph;
	uint8_t *image, *uses;
	size_t size;
	uint32_t *entries, entry_count;
};

static uintptr_t start_of_copy(const struct fp_code *code, const struct fp_function *function)
{
	const struct fp_copy *copy = fp_code_data(code, function->copy);

	return (uintptr_t)copy->piece.start;
}

void fp_install_link(struct fp_code *code, const struct fp_function *caller, fp_link *link,
		     struct fp_function *callee)
{
	if (callee->state == FP_FUNCTION_IN_PLACE || callee->state == FP_FUNCTION_NATIVE)
		return;

	struct caller *noted = fp_code_allocate(code, sizeof(*noted));
	*noted = (struct caller){ callee->callers, (uint32_t)(caller - code->functions), link };
	callee->callers = fp_code_offset(code, noted);
	if (callee->state == FP_FUNCTION_MOVED)
		fp_patch_link(link, start_of_copy(code, callee));
}

static void relink_callers(const struct fp_code *code, const struct fp_function *callee,
			   uintptr_t target)
{
	for (const struct caller *caller = fp_code_data(code, callee->callers); caller;
	     caller = fp_code_data(code, caller->next)) {
		/* A function that has its own bytes back is never written to again. */
		if (code->functions[caller->function].state != FP_FUNCTION_NATIVE ||
		    fp_range_has(code->area, (uintptr_t)caller->link))
			fp_patch_link(caller->link, target);
	}
}

static void keep(struct installer *in, const struct fp_graph_node *first,
		 const struct fp_graph_node *end)
{
	memcpy(in->image + first->offset, in->graph->bytes + first->offset,
	       end->offset - first->offset);
	memset(in->uses + first->offset, TAKEN, end->offset - first->offset);
}

/* The end of the run from an entry that can stay in place, or NULL. */
static const struct fp_graph_node *run_in_place(const struct fp_graph_node *node)
{
	for (const struct fp_graph_node *entry = node; node->instruction.length; node++) {
		if (node != entry && node->entry)
			return node;
		if (node->planned || node->accessed)
			return NULL;
		if (fp_instruction_is_call(&node->instruction))
			return node;
		if (node->instruction.flow >= FP_FLOW_RETURN)
			return node + 1;
		if (node->instruction.flow != FP_FLOW_NEXT)
			return NULL;
	}
	return NULL;
}

/* Is there room for size bytes at offset, the first of which others may know of? */
static bool has_room(const struct installer *in, size_t offset, size_t size, enum use first)
{
	if (offset + size > in->size || in->uses[offset] > first)
		return false;
	for (size_t i = 1; i < size; i++)
		if (in->uses[offset + i] != DEAD)
			return false;
	return true;
}

static void put_jump(struct installer *in, size_t offset, size_t size, uintptr_t target)
{
	fp_patch_write_jump(in->image + offset, size, in->graph->start + offset, target);
	memset(in->uses + offset, TAKEN, size);
}

/* False if the entry has to trap. */
static bool put_short_jump(struct installer *in, const struct fp_graph_node *entry)
{
	size_t next = entry->offset + FP_SHORT_JUMP_SIZE;

	if (!has_room(in, entry->offset, FP_SHORT_JUMP_SIZE, EXPOSED))
		return false;
	memset(in->uses + entry->offset, TAKEN, FP_SHORT_JUMP_SIZE);
	for (size_t spare = next - FP_MIN(next, FP_SHORT_JUMP_REACH);
	     spare <= next + FP_SHORT_JUMP_REACH; spare++) {
		if (has_room(in, spare, FP_JUMP_SIZE, DEAD)) {
			put_jump(in, spare, FP_JUMP_SIZE, (uintptr_t)entry->copy);
			put_jump(in, entry->offset, FP_SHORT_JUMP_SIZE, in->graph->start + spare);
			return true;
		}
	}
	return false;
}

static void mark_what_stays(struct installer *in, bool with_runs)
{
	const struct fp_graph *graph = in->graph;
	const struct fp_graph_node *node;

	memset(in->image, FP_TRAP_BYTE, in->size);
	memset(in->uses, DEAD, in->size);
	for (node = graph->nodes; node->offset < graph->size; node++) {
		if (node->entry || node->exposed)
			in->uses[node->offset] = EXPOSED;
		if (fp_instruction_is_call(&node->instruction) ||
		    (!node->reached && node->instruction.operation != FP_OP_PADDING))
			keep(in, node, node + 1);
	}
	/* The padding after a last call is where it returns to, if it does. */
	if (fp_instruction_is_call(&node[-1].instruction)) {
		memcpy(in->image + graph->size, graph->bytes + graph->size, graph->padding);
		memset(in->uses + graph->size, TAKEN, graph->padding);
	}
	for (node = graph->nodes; node->offset < graph->size; node++) {
		const struct fp_graph_node *end =
			node->entry && node->reached ? run_in_place(node) : NULL;

		/* The first run stays only for want of room for a jump, as in a small wrapper,
		 * which would otherwise trap at each call through a pointer. */
		if (end &&
		    ((with_runs && node->offset) || end->offset - node->offset < FP_JUMP_SIZE))
			keep(in, node, end);
	}
}

/* Returns how many entries have to trap. */
static size_t lay_out(struct installer *in, bool with_runs)
{
	const struct fp_graph *graph = in->graph;
	size_t traps = 0;

	mark_what_stays(in, with_runs);
	in->entry_count = 0;
	for (const struct fp_graph_node *node = graph->nodes; node->offset < graph->size; node++) {
		if (!node->entry || in->uses[node->offset] == TAKEN)
			continue;
		in->entries[in->entry_count++] = node->offset;
		if (has_room(in, node->offset, FP_JUMP_SIZE, EXPOSED))
			put_jump(in, node->offset, FP_JUMP_SIZE, (uintptr_t)node->copy);
	}
	for (size_t i = 0; i < in->entry_count; i++)
		if (in->uses[in->entries[i]] != TAKEN)
			traps += !put_short_jump(in,
						 &graph->nodes[graph->node_at[in->entries[i]] - 1]);
	return traps;
}

static void link_calls(struct fp_graph *graph)
{
	struct fp_code *code = graph->code;

	for (const struct fp_graph_node *node = graph->nodes; node->offset < graph->size; node++) {
		if (!node->callee || !node->reached)
			continue;

		struct fp_function *callee = fp_code_data(code, node->callee);
		fp_link *link = (fp_link *)(fp_node_address(graph, node + 1) - sizeof(*link));
		/* It has no jump of its own, so only its callers can lead to its copy. */
		if (callee->state == FP_FUNCTION_UNARMED)
			fp_link_set(link, (uintptr_t)fp_function_stub(code, callee));
		fp_install_link(code, graph->function, link, callee);
	}
}

/* Another thread may be about to fetch these bytes. It then traps, and waits for the lock. */
static void replace_entry(uint8_t *entry, const uint8_t *bytes, size_t size)
{
	if (fp_patch_bytes(entry, bytes, size))
		return;
	__atomic_store_n(entry, FP_TRAP_BYTE, __ATOMIC_SEQ_CST);
	memcpy(entry + 1, bytes + 1, size - 1);
	__atomic_store_n(entry, bytes[0], __ATOMIC_SEQ_CST);
}

void fp_install(struct fp_graph *graph, struct fp_copy *copy)
{
	struct fp_code *code = graph->code;
	struct fp_function *function = graph->function;
	struct installer in = { graph,
				fp_workspace_take(copy->size),
				fp_workspace_take(copy->size),
				copy->size,
				fp_workspace_take(graph->count * sizeof(uint32_t)),
				0 };
	size_t head = function->was_armed ? FP_JUMP_SIZE : 0;

	code->patchings++;
	/* One that is too short for a jump serves indirect calls as it is, and is spared a trap. */
	if (copy->size < FP_JUMP_SIZE && !graph->is_part)
		memcpy(in.image, graph->bytes, in.size);
	else if (lay_out(&in, true))
		lay_out(&in, false);
	copy->patched = memcpy(fp_code_allocate(code, in.size), in.image, in.size);
	copy->entry_count = in.entry_count;
	copy->entries = memcpy(fp_code_allocate(code, in.entry_count * sizeof(uint32_t)),
			       in.entries, in.entry_count * sizeof(uint32_t));
	function->copy = fp_code_offset(code, copy);
	atomic_signal_fence(memory_order_seq_cst);
	function->state = FP_FUNCTION_INSTALLING;
	memcpy((uint8_t *)graph->start + head, in.image + head, in.size - head);
	if (head)
		replace_entry((uint8_t *)graph->start, in.image, head);
	atomic_signal_fence(memory_order_seq_cst);
	function->state = FP_FUNCTION_MOVED;
	link_calls(graph);
	relink_callers(code, function, start_of_copy(code, function));
}

void fp_uninstall(struct fp_code *code, struct fp_function *function)
{
	uint8_t *start = (uint8_t *)fp_function_start(code, function);
	const struct fp_copy *copy = fp_code_data(code, function->copy);

	code->patchings++;
	if (function->state == FP_FUNCTION_ARMED)
		replace_entry(start, function->first_bytes, FP_JUMP_SIZE);
	if (fp_function_is_patched(function)) {
		size_t entry = 0;

		/* Entries trap until all that they lead to is back. */
		for (size_t i = 0; i < copy->entry_count; i++)
			__atomic_store_n(start + copy->entries[i], FP_TRAP_BYTE, __ATOMIC_SEQ_CST);
		for (size_t offset = 0; offset < copy->size; offset++) {
			if (entry < copy->entry_count && copy->entries[entry] == offset)
				entry++;
			else if (start[offset] != copy->original[offset])
				start[offset] = copy->original[offset];
		}
		while (entry--)
			__atomic_store_n(start + copy->entries[entry],
					 copy->original[copy->entries[entry]], __ATOMIC_SEQ_CST);
	}
	relink_callers(code, function, (uintptr_t)start);
	function->callers = 0;
}

void fp_reinstall(struct fp_code *code, struct fp_function *function)
{
	uintptr_t start = fp_function_start(code, function);
	const struct fp_copy *copy = fp_code_data(code, function->copy);

	if (function->state == FP_FUNCTION_ARMED)
		fp_patch_write_jump((uint8_t *)start, FP_JUMP_SIZE, start,
				    (uintptr_t)fp_function_stub(code, function));
	else if (function->state == FP_FUNCTION_MOVED)
		memcpy((uint8_t *)start, copy->patched, copy->size);
}
