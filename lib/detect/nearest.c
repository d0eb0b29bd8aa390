#include "lib/detect/nearest.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/heap/layout.h"

enum { FRAME_WORDS = 24, ADJOINING = 16, LONGEST_STRIDE = 512, NEAR_START = 8 };
#define FURTHEST (4 * FP_MIB)

/* The thread's last bad access. A loop that overruns a block goes on into the next one's header. */
static _Thread_local struct {
	uintptr_t inverted_address; /* a plain pointer would hide a block from the leak scan */
	intptr_t offset;	    /* from its block's data */
	uint64_t request;
	fp_stack_id stack;
} last;

static size_t distance(const struct fp_block *block, uintptr_t address)
{
	if (address < block->data)
		return block->data - address;
	return address - block->data < block->size ? 0 : address - block->data - block->size + 1;
}

/* The first live block on one side of address. */
static bool search(uintptr_t address, bool upwards, struct fp_block *block)
{
	for (uintptr_t at = address; (upwards ? at - address : address - at) < FURTHEST;) {
		struct fp_range passed = { fp_align_down(at, FP_UNIT), 0 };

		passed.end = passed.start + FP_UNIT;
		if (fp_block_at(at, block)) {
			if (fp_block_is_live(block) && (block->data > address) == upwards)
				return true;
			if (block->span->kind == FP_SPAN_SLAB)
				passed = fp_block_extent(block);
		} else if (fp_span_at(at) && fp_span_at(at)->kind == FP_SPAN_SLAB) {
			passed = (struct fp_range){ at, at + 1 };
		}
		at = upwards ? passed.end : passed.start - 1;
	}
	return false;
}

static bool continues(const struct fp_finding *finding, const struct fp_clues *clues,
		      struct fp_block *block)
{
	uintptr_t previous = ~last.inverted_address;
	uintptr_t address = finding->address;
	size_t step = last.offset < 0 ? previous - address : address - previous;
	size_t longest = clues->stack == last.stack ? LONGEST_STRIDE : ADJOINING;
	struct fp_block crossed;

	if (!last.request || !step || !fp_block_at(previous - (uintptr_t)last.offset, block) ||
	    block->record->request != last.request || !fp_block_is_live(block))
		return false;
	/* While it crosses a live block, nothing is reported. */
	if (clues->stack == last.stack && fp_block_at(address, &crossed) &&
	    fp_block_is_live(&crossed) && crossed.record != block->record &&
	    distance(&crossed, previous) <= ADJOINING)
		return step <= crossed.size + 2 * ADJOINING;
	return step <= FP_MIN(longest, ADJOINING + 2 * finding->access_size) ||
	       (step <= longest && step <= block->size &&
		!(fp_block_at(address, &crossed) && fp_block_is_live(&crossed) &&
		  distance(&crossed, address) <= NEAR_START));
}

/* Does a register or a local variable point to its start? */
static bool is_at_hand(const struct fp_block *block, const ucontext_t *context)
{
	uintptr_t word;

	for (unsigned reg = 0; context && reg < FP_REG_PC; reg++)
		if (fp_context_register(context, reg) == block->data)
			return true;
	/* A leaf function's lie below the stack pointer. */
	for (int i = -FRAME_WORDS / 3; context && i < FRAME_WORDS; i++)
		if (fp_peek(fp_context_register(context, FP_REG_STACK) + (uintptr_t)i * FP_WORD,
			    &word) &&
		    word == block->data)
			return true;
	return false;
}

/* Overflows are far more common than underflows, and go further. */
static bool is_underflow(uintptr_t address, const struct fp_block *below,
			 const struct fp_block *above, const ucontext_t *context)
{
	size_t after = distance(below, address), before = distance(above, address);

	if (after <= NEAR_START || before <= NEAR_START)
		return before < after;
	if (is_at_hand(below, context) != is_at_hand(above, context))
		return is_at_hand(above, context);
	return 2 * before < after;
}

static bool find(const struct fp_finding *finding, const struct fp_clues *clues,
		 struct fp_block *block)
{
	uintptr_t address = finding->address;
	struct fp_block here, above;
	bool in_slot = fp_block_at(address, &here) && fp_block_was_allocated(&here);

	if (finding->in_bounds && fp_block_at(address - 1, block))
		return true;
	if (continues(finding, clues, block))
		return true;
	/* One past the end is still a pointer to the block. */
	if (clues->pointer && fp_block_at(clues->pointer, block) && fp_block_was_allocated(block) &&
	    clues->pointer - block->data <= block->size && distance(block, address) < FURTHEST)
		return true;

	bool has_below = search(address, false, block);
	if (in_slot && !fp_block_is_live(&here) &&
	    (address >= here.data || !has_below ||
	     distance(&here, address) < distance(block, address) / 4)) {
		*block = here;
		return true;
	}
	if (!search(address, true, &above))
		return has_below;
	if (!has_below || is_underflow(address, block, &above, clues->context))
		*block = above;
	return true;
}

bool fp_nearest_block(const struct fp_finding *finding, const struct fp_clues *clues,
		      struct fp_block *block)
{
	if (!find(finding, clues, block))
		return false;
	last.inverted_address = ~finding->address;
	last.offset = (intptr_t)(finding->address - block->data);
	last.request = block->record->request;
	last.stack = clues->stack;
	return true;
}
