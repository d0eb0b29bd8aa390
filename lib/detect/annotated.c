#include "lib/detect/annotated.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/base/text.h"
#include "lib/glibc/nptl.h"
#include "lib/os/lock.h"
#include "lib/record/wording.h"

#include <pthread.h>

/* Programs forbid reservations of many gigabytes, whose shadow would be real memory. */
#define LONGEST_MARKED (64 * FP_MIB)
/* The main thread's stack is taken to be no longer. */
#define MAIN_STACK_SIZE (64 * FP_MIB)

enum { DECLARATIONS = 8, REMEMBERED_BYTES = 256 };

bool fp_annotated;

static fp_attributor *_Atomic attributor;
/* The bounds of all that has been marked outside the heap. */
static _Atomic uintptr_t lowest = UINTPTR_MAX, highest;

/* The latest ranges that were declared unset. */
static struct declaration {
	uintptr_t start;
	size_t size;
	uint64_t host; /* the request number of its block, or 0 */
	uint8_t bytes[REMEMBERED_BYTES];
} declarations[DECLARATIONS];
static atomic_uint declared;

void fp_annotated_set_attributor(fp_attributor *attribute)
{
	attributor = attribute;
}

bool fp_annotated_is_on_stack(uintptr_t address)
{
	struct fp_range stack = fp_nptl_stack_block((uintptr_t)pthread_self());

	if (!stack.end)
		stack = (struct fp_range){ fp_nptl_main_stack_top() - MAIN_STACK_SIZE,
					   fp_nptl_main_stack_top() };
	return fp_range_has(stack, address);
}

/* block has no record outside the heap. */
static struct fp_range clip(struct fp_range range, struct fp_block *block)
{
	const struct fp_range none = { range.start, range.start };

	block->record = NULL;
	if (!fp_shadow_on || range.start >= range.end)
		return none;
	if (!fp_span_at(range.start))
		return fp_shadow_covers(range.start) && fp_shadow_covers(range.end - 1) &&
				       !fp_annotated_is_on_stack(range.start)
			       ? range
			       : none;
	if (!fp_live_block_at(range.start, block))
		return none;
	return (struct fp_range){ range.start, FP_MIN(range.end, block->data + block->size) };
}

struct fp_range fp_annotated_clip(struct fp_range range)
{
	struct fp_block block;

	return clip(range, &block);
}

static void widen_bounds(struct fp_range range)
{
	for (uintptr_t old = lowest; range.start < old;)
		atomic_compare_exchange_weak(&lowest, &old, range.start);
	for (uintptr_t old = highest; range.end > old;)
		atomic_compare_exchange_weak(&highest, &old, range.end);
}

void fp_annotated_paint(struct fp_range range, enum fp_shade shade)
{
	struct fp_block block;

	range = clip(range, &block);
	if (range.start == range.end)
		return;
	if (shade == FP_SHADE_UNSET)
		shade = fp_shade_of_new;
	if (shade != FP_SHADE_SET) {
		range.end = FP_MIN(range.end, range.start + LONGEST_MARKED);
		if (!block.record)
			widen_bounds(range);
	}
	if (shade == FP_SHADE_FORBIDDEN) {
		if (block.record)
			fp_block_note_pool(&block);
		if (!fp_annotated)
			fp_annotated = true;
	}
	fp_shadow_paint(range, shade);
}

void fp_annotated_allow(struct fp_range range)
{
	range = fp_annotated_clip(range);
	if (range.start == range.end)
		return;
	fp_shadow_repaint(range, FP_SHADE_FORBIDDEN, FP_SHADE_SET);
	fp_shadow_repaint(range, FP_SHADE_REPORTED, FP_SHADE_SET);
}

static struct fp_range marked_part(struct fp_range range)
{
	return (struct fp_range){ FP_MAX(range.start, lowest), FP_MIN(range.end, highest) };
}

void fp_annotated_forget(struct fp_range range)
{
	range = marked_part(range);
	if (range.start < range.end && !fp_span_at(range.start))
		fp_annotated_paint(range, FP_SHADE_SET);
}

uintptr_t fp_annotated_find(struct fp_range range)
{
	struct fp_block block;
	struct fp_range part = fp_annotated ? clip(range, &block) : (struct fp_range){ 0, 0 };

	if (part.start == part.end || (block.record && !block.record->pool))
		return range.end;
	if (!block.record)
		part = marked_part(part);
	part.end = FP_MIN(part.end, part.start + LONGEST_MARKED);

	uintptr_t found = fp_shadow_find(part, FP_SHADE_FORBIDDEN);
	/* A wild length may lead from the program's memory into ours. */
	return found < part.end && (block.record || !fp_span_at(found)) ? found : range.end;
}

/* A pool's objects are left out. They are used again for the same thing, so libc may well store the
 * same bytes in one, unseen. */
void fp_annotated_declare_unset(struct fp_range range)
{
	struct fp_block block;
	struct fp_range part = clip(range, &block);
	bool of_pool = block.record ? block.record->pool : fp_annotated_find(part) != part.end;

	if (part.start != part.end && !of_pool) {
		struct declaration *latest = &declarations[declared++ % DECLARATIONS];
		size_t size = 0;

		latest->size = 0;
		while (size < FP_MIN(part.end - part.start, REMEMBERED_BYTES) &&
		       fp_peek_byte(part.start + size, &latest->bytes[size]))
			size++;
		latest->start = part.start;
		latest->host = block.record ? block.record->request : 0;
		latest->size = size;
	}
	fp_annotated_paint(range, FP_SHADE_UNSET);
}

bool fp_annotated_is_unchanged(uintptr_t address)
{
	for (unsigned age = 1, count = declared; age <= FP_MIN(count, DECLARATIONS); age++) {
		const struct declaration *declaration = &declarations[(count - age) % DECLARATIONS];
		size_t offset = address - declaration->start;
		struct fp_block block;

		if (offset < FP_MIN(declaration->size, REMEMBERED_BYTES))
			return declaration->bytes[offset] == *(const uint8_t *)address &&
			       declaration->host ==
				       (fp_block_at(address, &block) ? block.record->request : 0);
	}
	return false;
}

/* What an access runs into is a red zone; what it starts in has been given back to its owner. */
static void describe_plainly(struct fp_finding *finding, char message[static FP_MESSAGE_SIZE])
{
	struct fp_block block;

	finding->kind = finding->in_bounds ? FP_KIND_OVERFLOW : FP_KIND_USE_AFTER_FREE;
	message[0] = '\0';
	fp_text_append(message, FP_MESSAGE_SIZE,
		       "%s of %zu byte%s %s memory that the program has poisoned",
		       fp_access_names[finding->access], finding->access_size,
		       finding->access_size == 1 ? "" : "s",
		       finding->in_bounds ? "running into" : "in");
	if (fp_block_at(finding->address, &block)) {
		fp_describe_block(finding, &block);
		fp_text_append(message, FP_MESSAGE_SIZE, ", ");
		fp_word_position(message, FP_MESSAGE_SIZE, (int64_t)(finding->address - block.data),
				 block.size, false);
	}
}

bool fp_annotated_report(struct fp_finding *finding)
{
	fp_attributor *attribute = attributor;
	char message[FP_MESSAGE_SIZE];

	/* The objects cannot be looked at, and it may be a pool's own access. */
	if (attribute && fp_lock_any_held())
		return false;

	enum fp_attribution attribution = attribute ? attribute(finding, message) : FP_NO_OBJECT;
	if (attribution == FP_POOLS_OWN_ACCESS)
		return false;
	if (attribution == FP_NO_OBJECT)
		describe_plainly(finding, message);
	finding->message = message;
	fp_record_finding(finding);
	finding->message = NULL;
	return true;
}

void fp_annotated_check_call(struct fp_range range, enum fp_access access,
			     const struct fp_caller *caller)
{
	uintptr_t address = fp_annotated_find(range);

	if (address < range.end)
		fp_annotated_report(&(struct fp_finding){ .detected = FP_DETECTED_CALL,
							  .access = access,
							  .access_size = range.end - range.start,
							  .in_bounds = address - range.start,
							  .address = address,
							  .error = fp_stack_capture(caller) });
}
