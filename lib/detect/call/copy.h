/* copy.h - checked copies and fills.
 *
 * These do the whole work of their libc namesakes, through glibc's tuned routines. What does not
 * fit in its block is reported and left out, and a string that was cut is still terminated.
 *
 * Each limit is the destination's size that a fortified caller states, or FP_UNBOUNDED. Writing
 * past it ends the process as glibc would.
 */
#ifndef FP_DETECT_CALL_COPY_H
#define FP_DETECT_CALL_COPY_H

#include "lib/detect/call/call.h"

/* Compilers copy an object onto itself, so that is no overlap. */
FP_INLINE bool fp_copy_overlaps(const void *to, const void *from, size_t size)
{
	uintptr_t distance = (uintptr_t)to - (uintptr_t)from;

	return FP_UNLIKELY(distance < size || -distance < size) && distance != 0;
}

/* Is a buffer that is filled with value indistinguishable from a new block? */
FP_INLINE bool fp_copy_is_fill(wchar_t value, enum fp_width width)
{
	return width == FP_NARROW ? (uint8_t)value == FP_FILL_NEW
				  : (uint32_t)value == (uint32_t)FP_REPEAT(FP_FILL_NEW);
}

/* Sizes and limits count characters of this width. All three return to. */
void *fp_copy_disjoint(const struct fp_call *call, void *to, const void *from, size_t count,
		       size_t limit, enum fp_width width);
void *fp_copy_move(const struct fp_call *call, void *to, const void *from, size_t count,
		   size_t limit, enum fp_width width);
void *fp_copy_fill(const struct fp_call *call, void *to, wchar_t value, size_t count, size_t limit,
		   enum fp_width width);

/* How many of these bytes lie in the block. The rest are reported. */
size_t fp_copy_readable(const struct fp_call *call, const void *from, size_t size);

/* The string's size in bytes without its terminator, as far as bound and its block go. */
size_t fp_copy_measure(const struct fp_call *call, const void *text, size_t bound,
		       enum fp_width width);

/* As memcmp() and wmemcmp(), which may read all of both objects wherever they first differ. Yet
 * programs use them in place of strncmp(), so a string that ends early and differs is let pass. */
int fp_copy_compare(const struct fp_call *call, const void *a, const void *b, size_t count,
		    enum fp_width width);

/* As memchr() and wmemchr(), and as memccpy(). */
void *fp_copy_find(const struct fp_call *call, const void *from, wchar_t sought, size_t bound,
		   enum fp_width width);
void *fp_copy_until(const struct fp_call *call, void *to, const void *from, int last, size_t bound);

/* As stpcpy(), stpncpy() and strncat(). Each returns the end of the string in to. */
typedef void *fp_string_copy(const struct fp_call *call, void *to, const void *from, size_t bound,
			     size_t limit, enum fp_width width);
fp_string_copy fp_copy_string, fp_copy_padded, fp_copy_appended;

/* As strlcpy() or strlcat(). */
size_t fp_copy_truncated(const struct fp_call *call, void *to, const void *from, size_t capacity,
			 bool append, size_t limit, enum fp_width width);

/* glibc's, for a fortified call that passes its limit. */
__attribute__((noreturn)) void __chk_fail(void);

#endif
