/* string.c - entry points of the str* and wcs* families. */
#include "shim/checked.h"

#include "lib/arch/x86_64/zero.h"
#include "lib/detect/call/copy.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#define WIDTH(unit) ((enum fp_width)sizeof(unit))

FP_INLINE bool ends(const char *text)
{
	size_t room = fp_access_room_hint(text);

	return room == SIZE_MAX || fp_short_string_size(text, room) ||
	       fp_string_plainly_ends(text, room);
}

FP_INLINE bool is_short_copy(const char *to, const char *from)
{
	size_t size = fp_short_string_size(from, fp_access_room_hint(from));

	return size && to != from && !fp_copy_overlaps(to, from, size) && fp_fits(to, size);
}

/* Lengths and comparisons: one bounded pass gives both the result and the verdict. */

#define LENGTH(name, unit, parameters, arguments, bound, bounded)                               \
	FP_SLOW_PATH(size_t, name, parameters, fp_call_text(&call, text, bound, WIDTH(unit));   \
		     return FP_LIBC(name) arguments)                                            \
	FP_ENTRY(size_t, name, parameters)                                                      \
	{                                                                                       \
		size_t room = fp_access_room_hint(text);                                        \
		if (fp_bytes(bound, WIDTH(unit)) <= room)                                       \
			return FP_LIBC(name) arguments;                                         \
		size_t length = FP_LIBC(bounded)(text, room / WIDTH(unit));                     \
		return FP_LIKELY(length < room / WIDTH(unit)) ? length : slow_##name arguments; \
	}

LENGTH(strlen, char, (const char *text), (text), FP_UNBOUNDED, strnlen)
LENGTH(strnlen, char, (const char *text, size_t bound), (text, bound), bound, strnlen)
LENGTH(wcslen, wchar_t, (const wchar_t *text), (text), FP_UNBOUNDED, wcsnlen)
LENGTH(wcsnlen, wchar_t, (const wchar_t *text, size_t bound), (text, bound), bound, wcsnlen)

/* Compares count characters, and returns the result if that settles it. */
#define TRY_COMPARING(count, bounded, length)                                                \
	int order = FP_LIBC(bounded)(a, b, count);                                           \
	if (FP_LIKELY(order != 0 || (count) == most || FP_LIBC(length)(a, count) < (count))) \
	return order
#define COMPARE(name, unit, parameters, arguments, bound, bounded, length)               \
	FP_SLOW_PATH(int, name, (const unit *a, const unit *b, size_t most),             \
		     size_t count = fp_call_comparable(a, b, most, WIDTH(unit));         \
		     TRY_COMPARING(count, bounded, length);                              \
		     fp_call_compared_to_end(&call, a, b, WIDTH(unit)); return 1)        \
	static FP_NOINLINE int within_##name(const unit *a, const unit *b, size_t count, \
					     size_t most)                                \
	{                                                                                \
		TRY_COMPARING(count, bounded, length);                                   \
		return slow_##name(a, b, most);                                          \
	}                                                                                \
	FP_ENTRY(int, name, parameters)                                                  \
	{                                                                                \
		size_t room_a = fp_access_room_hint(a), room_b = fp_access_room_hint(b); \
		size_t room = FP_MIN(room_a, room_b);                                    \
		if (fp_bytes(bound, WIDTH(unit)) <= room)                                \
			return FP_LIBC(name) arguments;                                  \
		return within_##name(a, b, room / WIDTH(unit), bound);                   \
	}
#define COMPARE_PAIR(name, bounded, unit, length)                                                  \
	COMPARE(name, unit, (const unit *a, const unit *b), (a, b), FP_UNBOUNDED, bounded, length) \
	COMPARE(bounded, unit, (const unit *a, const unit *b, size_t bound), (a, b, bound), bound, \
		bounded, length)

COMPARE_PAIR(strcmp, strncmp, char, strnlen)
COMPARE_PAIR(strcasecmp, strncasecmp, char, strnlen)
COMPARE_PAIR(wcscmp, wcsncmp, wchar_t, wcsnlen)
COMPARE_PAIR(wcscasecmp, wcsncasecmp, wchar_t, wcsnlen)

#define COLLATE(name, unit)                                             \
	FP_FORWARDED(int, name, (const unit *a, const unit *b), (a, b), \
		     fp_call_text(&call, a, FP_UNBOUNDED, WIDTH(unit)); \
		     fp_call_text(&call, b, FP_UNBOUNDED, WIDTH(unit)))

COLLATE(strcoll, char)
COLLATE(wcscoll, wchar_t)

/* Copies, each with its fortified form. */

#define COPY_AS(name, unit, parameters, copy, bound, limit, result)              \
	FP_CHECKED(unit *, name, parameters,                                     \
		   unit *end = copy(&call, to, from, bound, limit, WIDTH(unit)); \
		   (void)end; return result)
#define COPY(name, unit, copy, result)                                                       \
	COPY_AS(name, unit, (unit * to, const unit *from), copy, FP_UNBOUNDED, FP_UNBOUNDED, \
		result)                                                                      \
	COPY_AS(__##name##_chk, unit, (unit * to, const unit *from, size_t limit), copy,     \
		FP_UNBOUNDED, limit, result)
#define BOUNDED_COPY(name, unit, copy, result)                                                   \
	COPY_AS(name, unit, (unit * to, const unit *from, size_t bound), copy, bound,            \
		FP_UNBOUNDED, result)                                                            \
	COPY_AS(__##name##_chk, unit, (unit * to, const unit *from, size_t bound, size_t limit), \
		copy, bound, limit, result)

FP_HOT_PAIR(char *, strcpy, (char *to, const char *from), (to, from), is_short_copy(to, from),
	    (fp_copy_string(&call, to, from, FP_UNBOUNDED, limit, FP_NARROW), to))
FP_HOT_PAIR(char *, stpcpy, (char *to, const char *from), (to, from), is_short_copy(to, from),
	    fp_copy_string(&call, to, from, FP_UNBOUNDED, limit, FP_NARROW))
COPY(strcat, char, fp_copy_appended, to)
COPY(wcscpy, wchar_t, fp_copy_string, to)
COPY(wcpcpy, wchar_t, fp_copy_string, end)
COPY(wcscat, wchar_t, fp_copy_appended, to)
BOUNDED_COPY(strncpy, char, fp_copy_padded, to)
BOUNDED_COPY(stpncpy, char, fp_copy_padded, end)
BOUNDED_COPY(strncat, char, fp_copy_appended, to)
BOUNDED_COPY(wcsncpy, wchar_t, fp_copy_padded, to)
BOUNDED_COPY(wcpncpy, wchar_t, fp_copy_padded, end)
BOUNDED_COPY(wcsncat, wchar_t, fp_copy_appended, to)

#if __GLIBC_PREREQ(2, 38)
/* Many libraries have long had their own. */
#define TRUNCATING_COPY(name, unit, append)                                                \
	FP_UNLESS_OVERRIDDEN(size_t, name, (unit * to, const unit *from, size_t capacity), \
			     return fp_copy_truncated(&call, to, from, capacity, append,   \
						      FP_UNBOUNDED, WIDTH(unit)))          \
	FP_CHECKED(                                                                        \
		size_t, __##name##_chk,                                                    \
		(unit * to, const unit *from, size_t capacity, size_t limit),              \
		return fp_copy_truncated(&call, to, from, capacity, append, limit, WIDTH(unit)))

TRUNCATING_COPY(strlcpy, char, false)
TRUNCATING_COPY(strlcat, char, true)
TRUNCATING_COPY(wcslcpy, wchar_t, false)
TRUNCATING_COPY(wcslcat, wchar_t, true)
#endif

FP_HOT(char *, strdup, (const char *text), (text), ends(text), fp_call_string(&call, text);
       return FP_LIBC(strdup)(text))
FP_FORWARDED(char *, strndup, (const char *text, size_t bound), (text, bound),
	     fp_call_text(&call, text, bound, FP_NARROW))
FP_FORWARDED(wchar_t *, wcsdup, (const wchar_t *text), (text), fp_call_wide_string(&call, text))

/* Searches. */

#define SEEK(name, check)                                                                       \
	FP_HOT(char *, name, (const char *text, int sought), (text, sought), ends(text), check; \
	       return FP_LIBC(name)(text, sought))

SEEK(strchr, fp_call_seeks(&call, text, sought, FP_NARROW))
SEEK(strchrnul, fp_call_seeks(&call, text, sought, FP_NARROW))
SEEK(strrchr, fp_call_string(&call, text))
FP_FORWARDED(wchar_t *, wcschr, (const wchar_t *text, wchar_t sought), (text, sought),
	     fp_call_seeks(&call, text, sought, FP_WIDE))
FP_FORWARDED(wchar_t *, wcsrchr, (const wchar_t *text, wchar_t sought), (text, sought),
	     fp_call_wide_string(&call, text))

#define SEARCH(type, name, stop)                                                     \
	FP_HOT(type, name, (const char *text, const char *pattern), (text, pattern), \
	       ends(text) && ends(pattern),                                          \
	       fp_call_searches(&call, text, pattern, stop, FP_NARROW);              \
	       return FP_LIBC(name)(text, pattern))
/* glibc measures the text ahead of the match, and would run out of a block that is unterminated. */
#define MATCH(name, stop)                                                              \
	FP_HOT(char *, name, (const char *text, const char *pattern), (text, pattern), \
	       ends(text) && ends(pattern),                                            \
	       char *match = fp_call_searches(&call, text, pattern, stop, FP_NARROW);  \
	       return match ? match : FP_LIBC(name)(text, pattern))
#define WIDE_SEARCH(type, name, stop)                                                            \
	FP_FORWARDED(type, name, (const wchar_t *text, const wchar_t *pattern), (text, pattern), \
		     fp_call_searches(&call, text, pattern, stop, FP_WIDE))

SEARCH(size_t, strspn, FP_STOP_STRANGER)
SEARCH(size_t, strcspn, FP_STOP_MEMBER)
SEARCH(char *, strpbrk, FP_STOP_MEMBER)
MATCH(strstr, FP_STOP_MATCH)
MATCH(strcasestr, FP_STOP_CASELESS_MATCH)
WIDE_SEARCH(size_t, wcsspn, FP_STOP_STRANGER)
WIDE_SEARCH(size_t, wcscspn, FP_STOP_MEMBER)
WIDE_SEARCH(wchar_t *, wcspbrk, FP_STOP_MEMBER)
WIDE_SEARCH(wchar_t *, wcsstr, FP_STOP_MATCH)

FP_FORWARDED(char *, strtok, (char *text, const char *set), (text, set),
	     fp_call_searches(&call, text, set, FP_STOP_TOKEN, FP_NARROW))
FP_FORWARDED(char *, strtok_r, (char *text, const char *set, char **rest), (text, set, rest),
	     fp_call_searches(&call, text ? text : *rest, set, FP_STOP_TOKEN, FP_NARROW))
FP_FORWARDED(char *, strsep, (char **rest, const char *set), (rest, set),
	     fp_call_searches(&call, *rest, set, FP_STOP_MEMBER, FP_NARROW))

/* Conversions. */

#define PARSE(type, name, parameters, arguments, base) \
	FP_FORWARDED(type, name, parameters, arguments, fp_call_parses(&call, text, base))
/* Given a base that does not exist, these read nothing. */
#define PARSE_INTEGER(type, name)                                                             \
	FP_FORWARDED(type, name, (const char *text, char **end, int base), (text, end, base), \
		     if (base == 0 || (base >= 2 && base <= FP_LARGEST_BASE))                 \
			     fp_call_parses(&call, text, base))
#define PARSE_FLOATING(type, name) \
	PARSE(type, name, (const char *text, char **end), (text, end), FP_BASE_FLOATING)

PARSE(int, atoi, (const char *text), (text), 10)
PARSE(long, atol, (const char *text), (text), 10)
PARSE(long long, atoll, (const char *text), (text), 10)
PARSE(double, atof, (const char *text), (text), FP_BASE_FLOATING)
PARSE_INTEGER(long, strtol)
PARSE_INTEGER(long long, strtoll)
PARSE_INTEGER(unsigned long, strtoul)
PARSE_INTEGER(unsigned long long, strtoull)
PARSE_INTEGER(intmax_t, strtoimax)
PARSE_INTEGER(uintmax_t, strtoumax)
PARSE_FLOATING(float, strtof)
PARSE_FLOATING(double, strtod)
PARSE_FLOATING(long double, strtold)
/* From glibc 2.38 on, which may be newer than the one that we were built with. */
PARSE_INTEGER(long, __isoc23_strtol)
PARSE_INTEGER(long long, __isoc23_strtoll)
PARSE_INTEGER(unsigned long, __isoc23_strtoul)
PARSE_INTEGER(unsigned long long, __isoc23_strtoull)
PARSE_INTEGER(intmax_t, __isoc23_strtoimax)
PARSE_INTEGER(uintmax_t, __isoc23_strtoumax)
