#include "lib/detect/focus_id.h"

#include "lib/base/text.h"
#include "lib/options/options.h"

enum { HASH_DIGITS = 12, DIGIT_BITS = 4 };
enum { BEFORE = 1, EXACT = 2 };
/* Request numbers drift a little between runs, with the environment or the order of threads. */
enum { DRIFT = 512 };

static uint64_t short_hash(fp_stack_id stack)
{
	return fp_stack_hash(stack) >> (64 - HASH_DIGITS * DIGIT_BITS);
}

const char *fp_focus_id(char id[static FP_FOCUS_SIZE], const struct fp_block *block,
			uintptr_t address)
{
	struct fp_block_record record = *block->record;
	unsigned flags = 0;

	if (!record.request)
		return NULL;
	if (record.state != FP_STATE_FREED && address < block->data)
		flags = BEFORE;
	else if (record.state != FP_STATE_FREED &&
		 address - block->data < fp_align_up(block->size, FP_MIN_ALIGN))
		flags = EXACT;
	id[0] = '\0';
	fp_text_append(id, FP_FOCUS_SIZE, "%012lx%x%lx", short_hash(record.alloc_stack), flags,
		       (uint64_t)record.request);
	return id;
}

bool fp_focus_on(fp_stack_id stack, struct fp_focus *focus)
{
	const char *id = fp_options.focus;

	if (!id || fp_text_hex(&id, HASH_DIGITS) != short_hash(stack))
		return false;

	uint64_t flags = fp_text_hex(&id, 1);
	uint64_t request = fp_text_hex(&id, SIZE_MAX);
	*focus = (struct fp_focus){ flags & BEFORE, flags & EXACT, request - FP_MIN(request, DRIFT),
				    request + DRIFT };
	return true;
}
