#include "lib/detect/call/string.h"

#include "lib/arch/x86_64/zero.h"
#include "lib/detect/call/decide.h"

#include <ctype.h>
#include <strings.h>

#define FIRST_WINDOW 256

struct search {
	const void *text, *pattern;
	size_t pattern_length;
	enum fp_stop stop;
	enum fp_width width;
	int base;
	const void **match; /* where a search for a string stores its result */
};

/* Does the call stop within the first length characters, none of which is the terminator? */
typedef bool stop_test(const struct search *search, size_t length);

void fp_call_text(struct fp_call *call, const void *text, size_t bound, enum fp_width width)
{
	size_t room = fp_call_room(call, text, bound);
	size_t fitting = width == FP_NARROW ? room : room / FP_WIDE;

	if (!fp_call_minds_text(text, room) &&
	    (room == SIZE_MAX || bound <= fitting ||
	     (width == FP_NARROW && fp_string_plainly_ends(text, room))))
		return;

	size_t length = fp_string_length(text, FP_MIN(bound, fitting), width);
	if (length < fitting || length == bound)
		fp_call_decides(call, text, FP_MIN(length + 1, bound) * width);
	else
		fp_call_unterminated(call, text, room, width);
}

/* Looks at windows that double, so that a search through a large buffer stays linear. */
FP_INLINE void check_search(struct fp_call *call, const struct search *search, stop_test *stops)
{
	size_t room = fp_access_room(search->text);
	size_t fitting = search->width == FP_NARROW ? room : room / FP_WIDE;
	size_t length = 0;

	if (search->width == FP_NARROW ? fp_string_plainly_ends(search->text, room)
				       : room == SIZE_MAX)
		return;
	for (size_t window = FIRST_WINDOW; length < fitting; window *= 2) {
		length = FP_MIN(window, fitting);
		if (fp_string_length(search->text, length, search->width) < length ||
		    stops(search, length))
			return;
	}
	fp_call_unterminated(call, search->text, room, search->width);
}

static bool holds(const void *text, size_t length, wchar_t sought, enum fp_width width)
{
	return width == FP_NARROW ? memchr(text, sought, length) != NULL
				  : wmemchr(text, sought, length) != NULL;
}

static bool stops_at_set(const struct search *search, size_t length)
{
	bool seen_stranger = false;

	for (size_t i = 0; i < length; i++) {
		wchar_t c = search->width == FP_NARROW ? ((const unsigned char *)search->text)[i]
						       : ((const wchar_t *)search->text)[i];
		bool member = holds(search->pattern, search->pattern_length, c, search->width);

		if (member ? search->stop == FP_STOP_MEMBER ||
				     (search->stop == FP_STOP_TOKEN && seen_stranger)
			   : search->stop == FP_STOP_STRANGER)
			return true;
		seen_stranger |= !member;
	}
	return false;
}

static bool stops_at_match(const struct search *search, size_t length)
{
	const char *text = search->text;
	size_t size = search->pattern_length * search->width;
	const char *match = NULL;

	if (search->stop == FP_STOP_MATCH)
		match = memmem(text, length * search->width, search->pattern, size);
	for (size_t i = 0; search->stop == FP_STOP_CASELESS_MATCH && !match && i + size <= length;
	     i++)
		if (strncasecmp(text + i, search->pattern, size) == 0)
			match = text + i;
	*search->match = match;
	return match;
}

static bool stops_at_pattern(const struct search *search, size_t length)
{
	struct search measured = *search;

	measured.pattern_length = fp_string_length(search->pattern, PTRDIFF_MAX, search->width);
	if (search->stop == FP_STOP_MATCH || search->stop == FP_STOP_CASELESS_MATCH)
		return stops_at_match(&measured, length);
	return stops_at_set(&measured, length);
}

void *fp_call_searches(struct fp_call *call, const void *text, const void *pattern,
		       enum fp_stop stop, enum fp_width width)
{
	const void *match = NULL;

	fp_call_text(call, pattern, FP_UNBOUNDED, width);
	check_search(
		call,
		&(struct search){ text, pattern, .stop = stop, .width = width, .match = &match },
		stops_at_pattern);
	return (void *)match;
}

static bool stops_at_character(const struct search *search, size_t length)
{
	return holds(search->text, length, *(const wchar_t *)search->pattern, search->width);
}

void fp_call_seeks(struct fp_call *call, const void *text, wchar_t sought, enum fp_width width)
{
	check_search(call, &(struct search){ text, &sought, .width = width }, stops_at_character);
}

static int digit_value(unsigned char c)
{
	if (isdigit(c))
		return c - '0';
	c |= 'a' - 'A';
	return c >= 'a' && c <= 'z' ? c - 'a' + 10 : FP_LARGEST_BASE;
}

/* Knows the plain forms of a number, and takes any other to stop in time. */
static bool stops_after_number(const struct search *search, size_t length)
{
	const unsigned char *at = search->text, *end = at + length;
	bool point_allowed = search->base == FP_BASE_FLOATING;
	int base = search->base > 0 ? search->base : 10;

	while (at < end && isspace(*at))
		at++;
	if (at < end && (*at == '+' || *at == '-'))
		at++;
	if (search->base == 0 && at < end && *at == '0')
		base = 8;
	if ((search->base <= 0 || base == 16) && end - at >= 2 &&
	    strncasecmp((const char *)at, "0x", 2) == 0) {
		base = 16;
		at += 2;
	}
	for (; at < end; at++) {
		if (*at == '.' && point_allowed)
			point_allowed = false;
		else if (digit_value(*at) >= base)
			return true;
	}
	return false;
}

void fp_call_parses(struct fp_call *call, const char *text, int base)
{
	enum { LONGEST_NUMBER = 64 };
	const struct search search = { text, .width = FP_NARROW, .base = base };

	check_search(call, &search, stops_after_number);
	fp_annotated_check(text, 1, FP_ACCESS_READ, &call->caller);
	if (!fp_unset_is_tracked() || fp_short_string_size(text, fp_quick_room(text)))
		return;

	size_t room = fp_access_room(text);
	if (room == SIZE_MAX)
		return;

	/* The fill is no digit, so only the first unset byte can be read. */
	size_t length = strnlen(text, FP_MIN(room, LONGEST_NUMBER));
	size_t set = fp_unset_find(fp_range_at(text, length)) - (uintptr_t)text;
	if (set < length && !stops_after_number(&search, set))
		fp_call_decides(call, text + set, 1);
}

static const void *shorter_of(const void *a, const void *b)
{
	return fp_access_room(a) <= fp_access_room(b) ? a : b;
}

size_t fp_call_comparable(const void *a, const void *b, size_t bound, enum fp_width width)
{
	size_t fitting = fp_access_room(shorter_of(a, b)) / width;

	return FP_MIN(bound, fitting);
}

void fp_call_compared_to_end(const struct fp_call *call, const void *a, const void *b,
			     enum fp_width width)
{
	const void *shorter = shorter_of(a, b);
	size_t room = fp_access_room(shorter);

	if (!fp_call_ends_at_unset(call, shorter, room, width))
		fp_call_report(call, shorter, fp_align_down(room, width) + width, FP_ACCESS_READ);
}

void fp_call_searched(const struct fp_call *call, const void *text, const void *found,
		      size_t beyond, enum fp_width width)
{
	size_t room = fp_call_minds_bytes() ? fp_access_room(text) : SIZE_MAX;

	if (!fp_call_minds_text(text, room))
		return;

	size_t size = found ? (size_t)((const char *)found - (const char *)text) + beyond * width
			    : (fp_string_length(text, room / width, width) + 1) * width;
	if (size <= room)
		fp_call_decides(call, text, size);
}
