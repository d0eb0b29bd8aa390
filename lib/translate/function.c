#include "lib/translate/function.h"

#include "lib/translate/context.h"
#include "lib/translate/plan.h"

enum { READ_SIZE = FP_LONGEST_INSTRUCTION + 1 };

/* Copies the program's own bytes, from an offset in the function on. */
static void read_original(const struct fp_code *code, const struct fp_function *function,
			  size_t offset, uint8_t *bytes, size_t size)
{
	const struct fp_copy *copy = fp_code_data(code, function->copy);

	memcpy(bytes, (const void *)(fp_function_start(code, function) + offset), size);
	if (fp_function_is_patched(function))
		memcpy(bytes, copy->original + offset, FP_MIN(size, copy->size - offset));
	else if (function->state == FP_FUNCTION_ARMED && offset < FP_JUMP_SIZE)
		memcpy(bytes, function->first_bytes + offset, FP_MIN(size, FP_JUMP_SIZE - offset));
}

bool fp_code_read(const struct fp_code *code, uintptr_t address, uint8_t bytes[static READ_SIZE])
{
	size_t size = FP_MIN(fp_frames_readable(&code->frames, address).end - address, READ_SIZE);

	if (!fp_range_has(code->text, address) || !size)
		return false;

	const struct fp_function *function = fp_function_at(code, address);
	memset(bytes, FP_TRAP_BYTE, READ_SIZE);
	if (function)
		read_original(code, function, address - fp_function_start(code, function), bytes,
			      size);
	else
		memcpy(bytes, (const void *)address, size);
	return true;
}

static enum fp_obstacle analyse(struct fp_graph *graph, bool with_first_bytes)
{
	struct fp_frame_entry entry = { 0 };
	const struct fp_copy *copy = fp_code_data(graph->code, graph->function->copy);

	fp_frames_read(&graph->code->frames, (size_t)(graph->function - graph->code->functions),
		       &entry);
	graph->start = entry.code.start;
	graph->size = entry.code.end - entry.code.start;
	if (graph->size > FP_LARGEST_FUNCTION)
		return FP_OBSTACLE_NO_ROOM;
	/* The jump at the start of a very short function has covered some of its padding. */
	if (copy)
		graph->padding = copy->size - graph->size;
	else if (graph->function->was_armed && graph->size < FP_JUMP_SIZE)
		graph->padding = -entry.code.end % FP_FUNCTION_ALIGN;
	else
		graph->padding = fp_function_padding(graph->code, graph->function, entry.code.end);

	fp_workspace_reset();

	uint8_t *bytes = fp_workspace_take(graph->size + graph->padding + READ_SIZE);
	read_original(graph->code, graph->function, 0, bytes, graph->size + graph->padding);
	if (with_first_bytes)
		memcpy(bytes, graph->function->first_bytes, FP_JUMP_SIZE);
	graph->bytes = bytes;

	enum fp_obstacle obstacle = fp_graph_build(graph, &entry);
	if (obstacle)
		return obstacle;
	graph->function->has_own_red_zone =
		graph->has_calls && !graph->below_stack_pointer && !entry.mid_frame;
	/* Most small functions need nothing, and stay where they are. */
	if (!fp_plan_find_candidates(graph) && fp_graph_may_stay(graph) && !with_first_bytes)
		return FP_OBSTACLE_NONE;
	fp_liveness_find(graph);
	fp_plan_make(graph);
	return FP_OBSTACLE_NONE;
}

static void translate(struct fp_code *code, struct fp_function *function, bool is_part)
{
	struct fp_graph graph = { .code = code, .function = function, .is_part = is_part };
	enum fp_obstacle obstacle = analyse(&graph, false);

	/* What it refers to may have been kept native, and that may have taken it along. */
	if (function->state == FP_FUNCTION_NATIVE)
		return;
	if (!obstacle && !graph.planned && fp_graph_may_stay(&graph)) {
		fp_uninstall(code, function);
		function->state = FP_FUNCTION_IN_PLACE;
		code->coverage.translated++;
		return;
	}

	struct fp_copy *copy = obstacle ? NULL : fp_emit_copy(&graph);
	if (!copy) {
		fp_function_keep_native(code, function, obstacle ? obstacle : FP_OBSTACLE_NO_ROOM);
		return;
	}
	fp_install(&graph, copy);
	code->coverage.translated++;
}

static uintptr_t enter(struct fp_code *code, struct fp_function *function, uintptr_t address,
		       bool by_jump)
{
	size_t offset = address - fp_function_start(code, function);

	fp_arm_stay_writable(code);
	if (function->state == FP_FUNCTION_UNARMED || function->state == FP_FUNCTION_ARMED ||
	    function->state == FP_FUNCTION_INSTALLING)
		translate(code, function, by_jump && (offset || !function->was_armed));
	if (function->state != FP_FUNCTION_MOVED)
		return address;

	uintptr_t copied = fp_copy_address(fp_code_data(code, function->copy), offset, false);
	if (!copied)
		fp_function_keep_native(code, function, FP_OBSTACLE_IRREGULAR_FUNCTION);
	return copied ? copied : address;
}

uintptr_t fp_function_enter(struct fp_code *code, uintptr_t address)
{
	struct fp_function *function = fp_function_at(code, address);

	return function ? enter(code, function, address, true) : address;
}

uintptr_t fp_function_enter_carefully(struct fp_code *code, uintptr_t address)
{
	struct fp_function *function = fp_function_at(code, address);
	struct fp_graph graph = {
		.code = code, .function = function, .is_part = !function->was_armed, .careful = true
	};

	if (!function->careful_copy && function->state == FP_FUNCTION_MOVED &&
	    !analyse(&graph, false)) {
		const struct fp_copy *made = fp_emit_copy(&graph);

		function->careful_copy = made ? fp_code_offset(code, made) : 0;
	}

	const struct fp_copy *copy = fp_code_data(code, function->careful_copy);
	return copy ? fp_copy_address(copy, address - copy->piece.function, false) : 0;
}

/* A mocking library that read the function's first bytes while it was armed has kept our jump, and
 * uses it to reach the original. Only a copy can stand in for the bytes that it did not get. */
static uintptr_t enter_behind_mock(struct fp_code *code, struct fp_function *function)
{
	struct fp_graph graph = { .code = code, .function = function };
	struct fp_copy *copy = fp_code_data(code, function->copy);

	if (!copy && !analyse(&graph, true))
		copy = fp_emit_copy(&graph);
	return copy ? (uintptr_t)copy->piece.start : fp_function_start(code, function);
}

uintptr_t fp_function_enter_stub(struct fp_code *code, struct fp_function *function)
{
	uintptr_t start = fp_function_start(code, function);
	uintptr_t target = enter(code, function, start, false);

	if (target == start && function->was_armed &&
	    memcmp((const void *)start, function->first_bytes, FP_JUMP_SIZE) != 0)
		target = enter_behind_mock(code, function);
	if (target != start || !function->was_armed)
		fp_patch_hook(fp_function_stub(code, function), target);
	return target;
}
