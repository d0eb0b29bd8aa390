#include "lib/detect/describe.h"

#include "lib/base/text.h"
#include "lib/heap/layout.h"
#include "lib/heap/request.h"
#include "lib/options/options.h"
#include "lib/record/wording.h"

#include <pthread.h>
#include <sys/auxv.h>

/* How far a pointer may have been moved from the value that was read. */
#define POINTER_REACH ((uintptr_t)1 << 24)
/* No stack is taken to be longer. */
#define STACK_REACH ((uintptr_t)1 << 30)

/* This thread's latest bad read. */
static _Thread_local struct {
	fp_stack_id stack;
	bool of_freed;
	uint64_t requests; /* that the thread had made */
} bad_read;

static uint64_t requests_so_far(void)
{
	return fp_self ? fp_request_count(fp_self) : 0;
}

static bool was_allocated(const struct fp_block *block)
{
	return block && fp_block_was_allocated(block);
}

static bool is_freed(const struct fp_block *block)
{
	return block->record->state == FP_STATE_FREED;
}

void fp_describe_block(struct fp_finding *finding, const struct fp_block *block)
{
	if (!was_allocated(block))
		return;
	finding->block.address = block->data;
	finding->block.size = block->size;
	finding->block.request = block->record->request;
	finding->block.guarded = block->span->guarded;
	finding->alloc = block->record->alloc_stack;
	finding->free = is_freed(block) ? block->record->other : 0;
}

bool fp_block_near(uintptr_t pointer, struct fp_block *block)
{
	if (!fp_block_at(pointer, block))
		return false;

	/* An address before a dead slot is more likely an overflow of the live block below. */
	struct fp_block previous;
	if (block->span->kind == FP_SPAN_SLAB && block->record->state != FP_STATE_LIVE &&
	    (pointer < block->data || !block->record->request) &&
	    fp_block_at(fp_block_extent(block).start - 1, &previous) &&
	    previous.record->state == FP_STATE_LIVE)
		*block = previous;
	return true;
}

void fp_describe_pointer(struct fp_finding *finding, const void *pointer)
{
	struct fp_block block;

	if (fp_block_near((uintptr_t)pointer, &block))
		fp_describe_block(finding, &block);
}

static void describe_place(uintptr_t address, const struct fp_block *block, char *text, size_t size)
{
	if (!was_allocated(block)) {
		fp_text_append(text, size, "in heap memory that belongs to no block");
		return;
	}
	fp_word_position(text, size, (int64_t)(address - block->data), block->size,
			 is_freed(block));
}

void fp_describe_access(struct fp_finding *finding, const struct fp_block *block,
			char message[static FP_MESSAGE_SIZE])
{
	/* Memory of no block is behind a guard only if a block was there once. */
	if (!block || (was_allocated(block) && is_freed(block)))
		finding->kind = FP_KIND_USE_AFTER_FREE;
	else if (was_allocated(block) && finding->address < block->data)
		finding->kind = FP_KIND_UNDERFLOW;
	else
		finding->kind = FP_KIND_OVERFLOW;
	fp_describe_block(finding, block);
	if (finding->access == FP_ACCESS_READ)
		bad_read = (__typeof__(bad_read)){ finding->error,
						   finding->kind == FP_KIND_USE_AFTER_FREE,
						   requests_so_far() };

	message[0] = '\0';
	fp_word_access(message, FP_MESSAGE_SIZE, finding);
	finding->message = message;
}

void fp_describe_unset(struct fp_finding *finding, const struct fp_block *block,
		       char message[static FP_MESSAGE_SIZE])
{
	const struct fp_module *decider = fp_module_get(fp_stack_caller(finding->error));
	bool in_call = finding->use == FP_USE_CALL || finding->use == FP_USE_OUTPUT;

	finding->kind = FP_KIND_UNINITIALIZED;
	finding->detected = in_call ? FP_DETECTED_CALL : FP_DETECTED_ACCESS;
	finding->access = FP_ACCESS_READ;
	/* Libraries decide on unset bytes on purpose (sparse sets, compression windows), and
	 * programs write out padding; the user can change neither, and neither does harm. */
	finding->advisory =
		finding->uncertain || finding->use == FP_USE_OUTPUT || !decider || decider->system;
	fp_describe_block(finding, block);
	message[0] = '\0';
	fp_word_unset(message, FP_MESSAGE_SIZE, finding);
	finding->message = message;
}

bool fp_describe_is_follow_on(const struct fp_finding *finding)
{
	return bad_read.stack &&
	       finding->kind == (bad_read.of_freed ? FP_KIND_USE_AFTER_FREE : FP_KIND_OVERFLOW) &&
	       bad_read.requests == requests_so_far() &&
	       fp_stack_is_within(finding->error, bad_read.stack);
}

bool fp_describe_fill_pointer(struct fp_finding *finding, uintptr_t pointer, const char *use,
			      char message[static FP_MESSAGE_SIZE])
{
	const struct {
		uint8_t fill;
		enum fp_kind kind;
		const char *source;
	} fills[] = {
		{ (uint8_t)fp_options.fill, FP_KIND_UNINITIALIZED, "uninitialized heap memory" },
		{ FP_FILL_FREED, FP_KIND_USE_AFTER_FREE, "freed memory" },
		{ FP_FILL_FENCE, FP_KIND_OVERFLOW, "outside a block" },
	};

	for (size_t i = 0; i < FP_COUNT(fills); i++) {
		/* A fill of 0 or 0xFF makes pointers that programs have for other reasons. */
		uintptr_t word = FP_REPEAT(fills[i].fill);
		if (word + 1 <= 1 || pointer - word + POINTER_REACH > 2 * POINTER_REACH)
			continue;

		message[0] = '\0';
		fp_text_append(message, FP_MESSAGE_SIZE, "%s a pointer read from %s (0x%lx)", use,
			       fills[i].source, word);
		finding->kind = fills[i].kind;
		finding->message = message;
		return true;
	}
	return false;
}

/* The kernel puts the auxiliary data above the first stack; glibc puts a thread's descriptor above
 * each of the others. */
static bool is_on_stack(uintptr_t address)
{
	uintptr_t here = (uintptr_t)__builtin_frame_address(0);
	uintptr_t first_top = getauxval(AT_RANDOM);
	uintptr_t own_top = (uintptr_t)pthread_self();

	return first_top - address < STACK_REACH / 16 ||
	       (here <= address && address < first_top && first_top - here < STACK_REACH) ||
	       (here <= address && address < own_top && own_top - here < STACK_REACH);
}

void fp_describe_address(uintptr_t address, char *text, size_t size)
{
	struct fp_block block;

	text[0] = '\0';
	if (fp_span_at(address))
		describe_place(address, fp_block_at(address, &block) ? &block : NULL, text, size);
	else if (fp_module_at(address))
		fp_text_append(text, size, "in a global variable or constant");
	else if (is_on_stack(address))
		fp_text_append(text, size, "on the stack (a local variable or alloca)");
	else
		fp_text_append(text, size, "outside the heap");
}
