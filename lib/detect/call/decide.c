#include "lib/detect/call/decide.h"

#include "lib/detect/call/stored.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <wctype.h>

static FP_COLD bool report(const struct fp_call *call, struct fp_range run, enum fp_use use)
{
	static _Thread_local unsigned advisories;
	int saved = errno;

	/* Correct programs make these by the million, and none of them gates. */
	if ((use == FP_USE_OUTPUT || fp_call_is_from_system(call)) &&
	    !fp_call_is_sampled(&advisories))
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

/* The characters that a comparison reads. Its cost stays in proportion to the result. */
static size_t count_compared(const void *a, const void *b, size_t count,
			     enum fp_comparison comparison, enum fp_width width)
{
	enum { STRIDE = 64 };
	size_t i = 0;

	while (comparison == FP_COMPARE_BYTES && count - i > STRIDE &&
	       memcmp((const char *)a + i * width, (const char *)b + i * width,
		      (size_t)STRIDE * width) == 0)
		i += STRIDE;
	for (; i < count; i++) {
		wint_t c = character_at(a, i, comparison, width);

		if (c != character_at(b, i, comparison, width) ||
		    (!c && comparison != FP_COMPARE_BYTES))
			return i + 1;
	}
	return count;
}

static bool may_be_unset(const void *bytes, size_t size)
{
	return fp_unset_is_marked(fp_range_at(bytes, size));
}

void fp_call_compared(const struct fp_call *call, const void *a, const void *b, size_t count,
		      enum fp_comparison comparison, enum fp_width width)
{
	/* Up to here, a look at the shadow is cheaper than a second comparison. */
	enum { SHORT = 1024 };

	if (!fp_unset_is_tracked() || a == b ||
	    (count <= SHORT && !may_be_unset(a, count * width) && !may_be_unset(b, count * width)))
		return;

	size_t size = count_compared(a, b, count, comparison, width) * width;
	if (!fp_call_decides(call, a, size))
		fp_call_decides(call, b, size);
}

bool fp_call_ends_at_unset(const struct fp_call *call, const void *text, size_t size,
			   enum fp_width width)
{
	/* In system code the unset bytes would not gate, and the overflow does. */
	if (!fp_unset_is_tracked() || fp_call_is_from_system(call))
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

void fp_call_prints_integer(const struct fp_call *call, uint64_t value, size_t size)
{
	uint32_t high = (uint32_t)(value >> 32);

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
