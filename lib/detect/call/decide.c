#include "lib/detect/call/decide.h"

#include "lib/detect/call/stored.h"
#include "lib/detect/call/string.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <wctype.h>

static bool is_from_system(const struct fp_call *call)
{
	const struct fp_module *module = fp_module_get(fp_module_at(call->caller.pc));

	return !module || module->system;
}

static FP_COLD bool report(const struct fp_call *call, struct fp_range run, enum fp_use use)
{
	static _Thread_local unsigned advisories;
	int saved = errno;

	/* Correct programs make these by the million, and none of them gates. */
	if ((use == FP_USE_OUTPUT || is_from_system(call)) && !fp_call_is_sampled(&advisories))
		return true;

	bool reported = fp_unset_report(run, use, fp_stack_capture(&call->caller));
	errno = saved;
	return reported;
}

void *fp_call_uses(const struct fp_call *call, const void *bytes, size_t size, enum fp_use use)
{
	struct fp_range range = fp_range_at(bytes, size);

	if (!fp_unset_is_tracked() || !fp_unset_is_marked(range))
		return NULL;
	while (range.start < range.end) {
		struct fp_range run = fp_unset_first_run(range);

		if (run.start < run.end && report(call, run, use))
			return (void *)run.start;
		range.start = run.end;
	}
	return NULL;
}

static wint_t character_at(const void *text, size_t index, enum fp_comparison comparison,
			   enum fp_width width)
{
	wint_t c = width == FP_NARROW ? ((const unsigned char *)text)[index]
				      : ((const wint_t *)text)[index];

	if (comparison != FP_COMPARE_CASELESS)
		return c;
	return width == FP_NARROW ? (wint_t)tolower((int)c) : towlower(c);
}

static bool are_same(const char *a, const char *b, size_t count, enum fp_comparison comparison,
		     enum fp_width width)
{
	if (comparison == FP_COMPARE_BYTES)
		return memcmp(a, b, count * width) == 0;
	return (width == FP_NARROW ? strncmp(a, b, count)
				   : wcsncmp((const wchar_t *)a, (const wchar_t *)b, count)) == 0;
}

/* The characters up to the first that differs, and that one. */
static size_t count_to_difference(const char *a, const char *b, size_t count,
				  enum fp_comparison comparison, enum fp_width width)
{
	enum { LONGEST_STRIDE = 1024, SHORTER = 8 };
	size_t i = 0;

	for (size_t stride = LONGEST_STRIDE; stride > SHORTER; stride /= SHORTER)
		while (count - i > stride &&
		       are_same(a + i * width, b + i * width, stride, comparison, width) &&
		       (comparison == FP_COMPARE_BYTES ||
			fp_string_length(a + i * width, stride, width) == stride))
			i += stride;
	for (; i < count; i++) {
		wint_t c = character_at(a, i, comparison, width);

		if (c != character_at(b, i, comparison, width) ||
		    (!c && comparison != FP_COMPARE_BYTES))
			return i + 1;
	}
	return count;
}

void fp_call_compared(const struct fp_call *call, const void *a, const void *b, size_t count,
		      int order, enum fp_comparison comparison, enum fp_width width)
{
	if (!fp_call_minds_bytes() || a == b)
		return;
	if (order)
		count = count_to_difference(a, b, count, comparison, width);
	else if (comparison != FP_COMPARE_BYTES)
		count = FP_MIN(fp_string_length(a, count, width) + 1, count);
	if (!fp_call_decides(call, a, count * width))
		fp_call_decides(call, b, count * width);
}

bool fp_call_ends_at_unset(const struct fp_call *call, const void *text, size_t size,
			   enum fp_width width)
{
	/* In system code the unset bytes would not gate, and the overflow does. */
	if (!fp_unset_is_tracked() || is_from_system(call))
		return false;

	char *unset = fp_call_uses(call, text, fp_align_down(size, width), FP_USE_CALL);
	if (!unset)
		return false;
	unset -= (size_t)(unset - (const char *)text) % width;
	fp_call_wrote(call, memset(unset, 0, width), width);
	return true;
}

static FP_COLD void report_word(const struct fp_call *call, size_t size)
{
	int saved = errno;

	if (fp_unset_word_is_suspect())
		fp_unset_report_word(size, FP_USE_CALL, fp_stack_capture(&call->caller));
	errno = saved;
}

static _Thread_local struct {
	uintptr_t returns_to;
	uintptr_t inverted_source; /* a plain pointer would hide the block from the leak scan */
	uint32_t number, size;
} expected;

void fp_call_expect_number(uintptr_t returns_to, uint32_t number, struct fp_range source)
{
	expected.returns_to = returns_to;
	expected.inverted_source = ~source.start;
	expected.number = number;
	expected.size = (uint32_t)(source.end - source.start);
}

void fp_call_forget_number(void)
{
	expected.returns_to = 0;
}

void fp_call_prints_integer(const struct fp_call *call, uint64_t value, size_t size)
{
	uint32_t high = (uint32_t)(value >> 32);

	if (expected.returns_to == call->caller.pc && expected.number == (uint32_t)value &&
	    fp_call_uses(call, (void *)~expected.inverted_source, expected.size, FP_USE_CALL))
		return;
	if (size < sizeof(uint32_t) || (uint32_t)value != (uint32_t)FP_UNSET_WORD)
		return;
	if (size == sizeof(uint64_t) && value == FP_UNSET_WORD)
		report_word(call, size);
	else if (size == sizeof(uint32_t) || high == 0 || high == UINT32_MAX) /* widened */
		report_word(call, sizeof(uint32_t));
}

void fp_call_prints_real(const struct fp_call *call, uint64_t bits)
{
	static const union {
		double real;
		uint64_t bits;
	} promoted_fill = { -0x1.9b9b9ap28 }; /* a float of fill bytes */

	if (bits == FP_UNSET_WORD)
		report_word(call, sizeof(double));
	else if (bits == promoted_fill.bits)
		report_word(call, sizeof(float));
}
