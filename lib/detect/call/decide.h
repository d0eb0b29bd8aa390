/* decide.h - report the unset bytes on which a call's result depends.
 *
 * These do nothing without a shadow. The bytes given must be readable.
 */
#ifndef FP_DETECT_CALL_DECIDE_H
#define FP_DETECT_CALL_DECIDE_H

#include "lib/detect/annotated.h"
#include "lib/detect/call/call.h"
#include "lib/detect/call/quick.h"
#include "lib/detect/unset.h"

/* Does it matter which bytes a call reads, even within their block? */
FP_INLINE bool fp_call_minds_bytes(void)
{
	return fp_unset_is_tracked() || fp_annotated;
}

/* The same for text with this fp_access_room(), which the caller may then measure. */
FP_INLINE bool fp_call_minds_text(const void *text, size_t room)
{
	return room == SIZE_MAX ? fp_annotated && fp_call_can_read(text, 1) : fp_call_minds_bytes();
}

/* Reports the first run of unset bytes, if any. Returns its start, or NULL. */
void *fp_call_uses(const struct fp_call *call, const void *bytes, size_t size, enum fp_use use);

/* Each of these bytes takes part in the result. Returns whether an unset one was reported. */
FP_INLINE bool fp_call_decides(const struct fp_call *call, const void *bytes, size_t size)
{
	if (!fp_call_minds_bytes() || !fp_quick_shades(bytes, size))
		return false;
	fp_annotated_check(bytes, size, FP_ACCESS_READ, &call->caller);
	return fp_call_uses(call, bytes, size, FP_USE_CALL);
}

/* How a comparison goes through its operands, besides stopping at the first difference. */
enum fp_comparison { FP_COMPARE_BYTES, FP_COMPARE_STRINGS, FP_COMPARE_CASELESS };
/* The call has compared at most count characters, with this result. */
void fp_call_compared(const struct fp_call *call, const void *a, const void *b, size_t count,
		      int order, enum fp_comparison comparison, enum fp_width width);

/* A string has no terminator in the size bytes that its block has left. If it runs through unset
 * bytes, those are the bug, and only our fill made it an overflow: natively they are often zero. So
 * this reports them, and ends the string there for good. False if the overflow is to be reported.
 */
bool fp_call_ends_at_unset(const struct fp_call *call, const void *text, size_t size,
			   enum fp_width width);

/* The call that returns to returns_to is about to get a number that was computed from unset bytes.
 * Only its low bits are given. It is reported if the call prints it. */
void fp_call_expect_number(uintptr_t returns_to, uint32_t number, struct fp_range source);
/* The call has printed all its numbers. */
void fp_call_forget_number(void);
/* The call prints a number of size bytes, which may be a copy of unset ones. */
void fp_call_prints_integer(const struct fp_call *call, uint64_t value, size_t size);
void fp_call_prints_real(const struct fp_call *call, uint64_t bits);

#endif
