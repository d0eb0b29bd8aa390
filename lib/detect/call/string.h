/* string.h - how far a call reads a string.
 *
 * A call may stop before the terminator, at its bound or at what it seeks, and only the bytes up to
 * there count. The cost of a check is proportional to those bytes, never to the whole string.
 */
#ifndef FP_DETECT_CALL_STRING_H
#define FP_DETECT_CALL_STRING_H

#include "lib/arch/x86_64/peek.h"
#include "lib/detect/call/call.h"

#include <limits.h>
#include <string.h>

static inline size_t fp_string_length(const void *text, size_t bound, enum fp_width width)
{
	return width == FP_NARROW ? strnlen(text, bound) : wcsnlen(text, bound);
}

/* Is text, with this fp_access_room(), outside the heap or in a block that ends with a zero? */
FP_INLINE bool fp_string_plainly_ends(const char *text, size_t room)
{
	uint8_t last;

	if (room == SIZE_MAX)
		return true;
	/* A peek, because the program may have protected the block's last page. */
	return room && fp_peek_byte((uintptr_t)text + room - 1, &last) && last == 0;
}

/* The call reads to the terminator, but at most bound characters. */
void fp_call_text(struct fp_call *call, const void *text, size_t bound, enum fp_width width);

static inline void fp_call_string(struct fp_call *call, const char *text)
{
	fp_call_text(call, text, FP_UNBOUNDED, FP_NARROW);
}

static inline void fp_call_wide_string(struct fp_call *call, const wchar_t *text)
{
	fp_call_text(call, text, FP_UNBOUNDED, FP_WIDE);
}

/* What makes a call stop early. */
enum fp_stop {
	FP_STOP_MEMBER,	       /* a character in the pattern, as for strcspn() */
	FP_STOP_STRANGER,      /* a character that is not, as for strspn() */
	FP_STOP_TOKEN,	       /* a member after a stranger, as for strtok() */
	FP_STOP_MATCH,	       /* the whole pattern, as for strstr() */
	FP_STOP_CASELESS_MATCH /* narrow only */
};

/* The call reads all of pattern, and text until it stops. A search for a string may return its
 * match, if that comes before any terminator. */
void *fp_call_searches(struct fp_call *call, const void *text, const void *pattern,
		       enum fp_stop stop, enum fp_width width);
/* The call reads text up to the character sought. */
void fp_call_seeks(struct fp_call *call, const void *text, wchar_t sought, enum fp_width width);
/* Either of those calls has read text up to found and `beyond` characters more, or to the
 * terminator if found is NULL. */
void fp_call_searched(const struct fp_call *call, const void *text, const void *found,
		      size_t beyond, enum fp_width width);
/* The call parses a number in a base as for strtol(), or FP_BASE_FLOATING. */
#define FP_BASE_FLOATING (-1)
#define FP_LARGEST_BASE 36
void fp_call_parses(struct fp_call *call, const char *text, int base);

/* How many characters, up to bound, lie in the blocks of both a and b. */
size_t fp_call_comparable(const void *a, const void *b, size_t bound, enum fp_width width);
/* The call has found a and b equal, with no terminator, up to the end of one's block. */
void fp_call_compared_to_end(const struct fp_call *call, const void *a, const void *b,
			     enum fp_width width);

#endif
