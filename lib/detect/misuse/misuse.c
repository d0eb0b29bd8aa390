#include "lib/detect/misuse/misuse.h"

#include "lib/base/text.h"
#include "lib/cxx/cookie.h"
#include "lib/cxx/deepbind.h"
#include "lib/cxx/operators.h"
#include "lib/detect/describe.h"
#include "lib/heap/heap.h"
#include "lib/options/options.h"
#include "lib/record/remark.h"
#include "lib/record/wording.h"

#include <stdatomic.h>

#define NO_VIRTUAL_DESTRUCTOR "; does the base class lack a virtual destructor?"

static const char *const allocators[] = { "malloc", "new", "new[]" };
static const char *const releasers[] = { "free", "delete", "delete[]" };

static bool families_merged;

static void report(enum fp_kind kind, const char *message, const struct fp_release *release,
		   const struct fp_block *block)
{
	struct fp_finding finding = { .kind = kind,
				      .detected = FP_DETECTED_FREE,
				      .message = message,
				      .address = release->pointer,
				      .error = release->stack };

	fp_describe_block(&finding, block);
	fp_record_finding(&finding);
}

static bool is_first_element(uintptr_t pointer, const struct fp_block *block)
{
	return block->record->family == FP_FAMILY_NEW_ARRAY &&
	       fp_cxx_is_past_cookie(block->data, block->size, pointer - block->data,
				     FP_MAX((size_t)1 << block->record->align_shift, FP_MIN_ALIGN));
}

bool fp_misuse_not_a_block(const struct fp_release *release, const struct fp_block *block)
{
	const char *releaser = releasers[release->family];
	bool live = block && block->record->state == FP_STATE_LIVE;
	char message[FP_MESSAGE_SIZE] = "";
	struct fp_finding fill;

	if (block && block->record->request && block->data == release->pointer) {
		fp_text_append(message, sizeof(message), "second %s of ", releaser);
		fp_word_block(message, sizeof(message), block->size, false);
		report(FP_KIND_DOUBLE_FREE, message, release, block);
	} else if (live && release->family != FP_FAMILY_NEW_ARRAY &&
		   is_first_element(release->pointer, block)) {
		fp_text_append(message, sizeof(message),
			       "%s of an array from new[], whose elements start after its %zu-byte "
			       "array cookie; use delete[]",
			       releaser, release->pointer - block->data);
		report(FP_KIND_INVALID_FREE, message, release, block);
		return true;
	} else if (fp_describe_fill_pointer(&fill, release->pointer, "freeing", message)) {
		fill.error = release->stack;
		if (!fp_describe_is_follow_on(&fill))
			report(fill.kind, message, release, NULL);
	} else {
		bool interior = live && release->pointer - block->data < block->size;
		size_t length = fp_text_append(message, sizeof(message), "%s of an %s ", releaser,
					       interior ? "interior pointer," : "address");
		fp_describe_address(release->pointer, message + length, sizeof(message) - length);
		/* A second base class lies inside its object, which the program does mean to
		 * delete. */
		bool base = interior && release->family == FP_FAMILY_NEW &&
			    block->record->family == FP_FAMILY_NEW;
		if (base)
			fp_text_append(message, sizeof(message), NO_VIRTUAL_DESTRUCTOR);
		report(FP_KIND_INVALID_FREE, message, release, block);
		return base;
	}
	return false;
}

void fp_misuse_merge_families(void)
{
	families_merged = true;
}

/* Operators that we cannot see reach us as malloc and free. */
static bool may_be_hidden_operator(struct fp_block_record record, enum fp_family releaser)
{
	bool plain = record.family == FP_FAMILY_MALLOC || releaser == FP_FAMILY_MALLOC;

	return families_merged || fp_cxx_bound_deeply() ||
	       (plain && fp_cxx_operators_hidden(record.alloc_stack));
}

static void note_excuse(void)
{
	static atomic_bool noted;

	if (!noted && !atomic_exchange(&noted, true))
		fp_record_note("mixing malloc, new and new[] was not judged: a module has "
			       "operators of its own, or was loaded with RTLD_DEEPBIND");
}

/* Records do not tell an alignment of 1 from one of 2. */
static bool alignments_match(size_t claimed, size_t actual)
{
	return claimed == FP_UNSTATED || claimed == actual || (claimed == 1 && actual == 2);
}

static void append_alignment(char *message, const char *lead, size_t align)
{
	if (align)
		fp_text_append(message, FP_MESSAGE_SIZE, "%s alignment %zu", lead, align);
	else
		fp_text_append(message, FP_MESSAGE_SIZE, "%s the default alignment", lead);
}

FP_COLD static void report_claims(const struct fp_release *release, const struct fp_block *block,
				  size_t align)
{
	enum fp_family family = block->record->family;
	const char *releaser = releasers[release->family];
	enum fp_kind kind = FP_KIND_SIZE_MISMATCH;
	char message[FP_MESSAGE_SIZE] = "";

	fp_text_append(message, sizeof(message), "%s of ", releaser);
	fp_word_block(message, sizeof(message), block->size, false);
	if (family != release->family) {
		kind = FP_KIND_MISMATCHED_FREE;
		fp_text_append(message, sizeof(message), " from %s; use %s", allocators[family],
			       releasers[family]);
	} else if (release->size != FP_UNSTATED && release->size != block->size) {
		bool sliced = family == FP_FAMILY_NEW && release->size < block->size;
		fp_text_append(message, sizeof(message), " as %zu bytes%s", release->size,
			       sliced ? NO_VIRTUAL_DESTRUCTOR : "");
	} else {
		append_alignment(message, " with", release->align);
		append_alignment(message, ", allocated with", align);
	}
	report(kind, message, release, block);
}

void fp_misuse_check_claims(const struct fp_release *release, const struct fp_block *block)
{
	struct fp_block_record record = *block->record;
	size_t align = record.align_shift ? (size_t)1 << record.align_shift : 0;

	if (record.family != release->family && may_be_hidden_operator(record, release->family)) {
		note_excuse();
		return;
	}
	if (record.family != release->family ||
	    (release->size != FP_UNSTATED && release->size != block->size) ||
	    !alignments_match(release->align, align))
		report_claims(release, block, align);
}

void fp_misuse_bad_argument(const char *message, const struct fp_caller *caller)
{
	if (fp_heap_disabled)
		return;
	fp_options_load();
	fp_record_finding(&(struct fp_finding){ .kind = FP_KIND_BAD_ARGUMENT,
						.detected = FP_DETECTED_CALL,
						.advisory = true,
						.message = message,
						.error = fp_stack_capture(caller) });
}
