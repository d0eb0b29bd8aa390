/* zero.h - measure a short string without a call. */
#ifndef FP_ARCH_ZERO_H
#define FP_ARCH_ZERO_H

#include "lib/base/base.h"

#include <emmintrin.h>

#define FP_SHORT_STRING 64

FP_INLINE unsigned fp_zeros_at(uintptr_t aligned)
{
	return _mm_movemask_epi8(_mm_cmpeq_epi8(*(const __m128i *)aligned, _mm_setzero_si128()));
}

/* The size of text with its terminator, if that is short and at most room; otherwise 0. It reads
 * aligned vectors, and so no page but those of the first room bytes. */
FP_INLINE size_t fp_short_string_size(const char *text, size_t room)
{
	if (!room)
		return 0;

	size_t skipped = (uintptr_t)text % sizeof(__m128i);
	unsigned zeros = fp_zeros_at((uintptr_t)text - skipped) >> skipped;
	size_t limit = FP_MIN(room, FP_SHORT_STRING);
	size_t at = 0;

	for (size_t next = sizeof(__m128i) - skipped; !zeros; next += sizeof(__m128i)) {
		if (next >= limit)
			return 0;
		at = next;
		zeros = fp_zeros_at((uintptr_t)text + at);
	}
	at += __builtin_ctz(zeros);
	return at < room ? at + 1 : 0;
}

#endif
