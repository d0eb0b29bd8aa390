/* memory.c - entry points of the mem* family. */
#include "shim/checked.h"

#include "lib/detect/call/copy.h"
#include "lib/detect/call/decide.h"
#include "lib/detect/call/stored.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

FP_INLINE bool can_move(void *to, const void *from, size_t size)
{
	return fp_quick_fits(from, size) && fp_quick_writes(to, size);
}

FP_INLINE bool can_copy(void *to, const void *from, size_t size)
{
	return !fp_copy_overlaps(to, from, size) && can_move(to, from, size);
}

FP_INLINE bool can_fill(void *to, wchar_t value, size_t count, enum fp_width width)
{
	return !fp_copy_is_fill(value, width) && fp_quick_writes(to, fp_bytes(count, width));
}

#define COPY(name, unit, width, can, copy, returns_end)                                           \
	FP_HOT_PAIR(unit *, name, (unit * to, const unit *from, size_t count), (to, from, count), \
		    can(to, from, fp_bytes(count, width)),                                        \
		    (unit *)((char *)copy(&call, to, from, count, limit, width) +                 \
			     ((returns_end) ? count * (width) : 0)))

COPY(memcpy, void, FP_NARROW, can_copy, fp_copy_disjoint, false)
COPY(mempcpy, void, FP_NARROW, can_copy, fp_copy_disjoint, true)
COPY(memmove, void, FP_NARROW, can_move, fp_copy_move, false)
/* It allowed overlap. */
FP_OLD_VERSION(memcpy, memmove);
COPY(wmemcpy, wchar_t, FP_WIDE, can_copy, fp_copy_disjoint, false)
COPY(wmempcpy, wchar_t, FP_WIDE, can_copy, fp_copy_disjoint, true)
COPY(wmemmove, wchar_t, FP_WIDE, can_move, fp_copy_move, false)

FP_HOT(void, bcopy, (const void *from, void *to, size_t size), (from, to, size),
       can_move(to, from, size), fp_copy_move(&call, to, from, size, FP_UNBOUNDED, FP_NARROW))
FP_CHECKED(void *, memccpy, (void *to, const void *from, int last, size_t bound),
	   return fp_copy_until(&call, to, from, last, bound))

FP_HOT_PAIR(void *, memset, (void *to, int value, size_t count), (to, value, count),
	    can_fill(to, value, count, FP_NARROW),
	    fp_copy_fill(&call, to, value, count, limit, FP_NARROW))
FP_HOT_PAIR(wchar_t *, wmemset, (wchar_t * to, wchar_t value, size_t count), (to, value, count),
	    can_fill(to, value, count, FP_WIDE),
	    fp_copy_fill(&call, to, value, count, limit, FP_WIDE))
FP_HOT_PAIR(void, explicit_bzero, (void *to, size_t count), (to, count), fp_quick_fits(to, count),
	    (void)fp_copy_fill(&call, to, 0, count, limit, FP_NARROW))
FP_HOT(void, bzero, (void *to, size_t count), (to, count), fp_quick_fits(to, count),
       fp_copy_fill(&call, to, 0, count, FP_UNBOUNDED, FP_NARROW))

#define COMPARE(name, unit, width)                                                     \
	FP_HOT(int, name, (const unit *a, const unit *b, size_t count), (a, b, count), \
	       fp_quick_fits(a, fp_bytes(count, width)) &&                             \
		       fp_quick_fits(b, fp_bytes(count, width)),                       \
	       return fp_copy_compare(&call, a, b, count, width))

COMPARE(memcmp, void, FP_NARROW)
COMPARE(bcmp, void, FP_NARROW)
COMPARE(__memcmpeq, void, FP_NARROW)
COMPARE(wmemcmp, wchar_t, FP_WIDE)

FP_HOT(void *, memchr, (const void *from, int sought, size_t bound), (from, sought, bound),
       fp_quick_fits(from, bound), return fp_copy_find(&call, from, sought, bound, FP_NARROW))
FP_HOT(wchar_t *, wmemchr, (const wchar_t *from, wchar_t sought, size_t bound),
       (from, sought, bound), fp_quick_fits(from, fp_bytes(bound, FP_WIDE)),
       return fp_copy_find(&call, from, sought, bound, FP_WIDE))
FP_HOT(void *, rawmemchr, (const void *from, int sought), (from, sought),
       fp_quick_fits(from, FP_UNBOUNDED),
       void *found = fp_copy_find(&call, from, sought, FP_UNBOUNDED, FP_NARROW);
       return found ? found : (char *)from + fp_access_room(from))

FP_HOT(void *, memrchr, (const void *from, int sought, size_t size), (from, sought, size),
       fp_quick_fits(from, size), size = fp_copy_readable(&call, from, size);
       char *found = FP_LIBC(memrchr)(from, sought, size);
       size_t skipped = found ? (size_t)(found - (const char *)from) : 0;
       fp_call_decides(&call, (const char *)from + skipped, size - skipped); return found)

FP_CHECKED(void *, memmem, (const void *from, size_t size, const void *pattern, size_t length),
	   pattern = fp_call_reads(&call, pattern, length);
	   size = fp_copy_readable(&call, from, size);
	   char *found = FP_LIBC(memmem)(from, size, pattern, length);
	   if (length <= size && !fp_call_decides(&call, pattern, length))
		   fp_call_decides(&call, from,
				   found ? (size_t)(found - (const char *)from) + length : size);
	   return found)

FP_FORWARDED(void, swab, (const void *from, void *to, ssize_t size), (from, to, size),
	     size_t even = (size_t)FP_MAX(size, 0) & ~(size_t)1;
	     from = fp_call_reads(&call, from, even); to = fp_call_writes(&call, to, even))

/* Sorting and searching. The program's comparison is checked as its other code is. */

static void *start_sort(struct fp_call *call, void *array, size_t size)
{
	if (size > fp_access_room(array))
		return fp_call_writes(call, array, size);
	fp_call_shuffles(call, array, size);
	return array;
}

#define SORT(name, parameters, arguments)                                                    \
	FP_CHECKED(void, name, (void *array, size_t count, size_t size, FP_LIST parameters), \
		   size_t moved = count > 1 ? fp_bytes(count, size) : 0;                     \
		   array = start_sort(&call, array, moved);                                  \
		   FP_REAL(name)(array, count, size, FP_LIST arguments);                     \
		   fp_call_wrote(&call, array, moved))

SORT(qsort, (__compar_fn_t order), (order))
SORT(qsort_r, (__compar_d_fn_t order, void *context), (order, context))

/* It reads few elements, and the comparison alone knows how much of each. */
FP_CHECKED(void *, bsearch,
	   (const void *key, const void *array, size_t count, size_t size, __compar_fn_t order),
	   if (count && size &&
	       !fp_copy_readable(&call, (const char *)array + count / 2 * size, 1)) return NULL;
	   return FP_REAL(bsearch)(key, array, count, size, order))
