/* string.c - entry points of the str* and wcs* families. */
#include "shim/checked.h"

#include "lib/arch/x86_64/zero.h"
#include "lib/detect/call/copy.h"
#include "lib/detect/call/decide.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#define WIDTH(unit) ((enum fp_width)sizeof(unit))

FP_INLINE bool ends(const char *text)
{
	size_t room = fp_quick_room(text);

	return room == SIZE_MAX || fp_short_string_size(text, room) ||
	       fp_string_plainly_ends(text, room);
}

FP_INLINE bool is_short_copy(char *to, const char *from)
{
	size_t size = fp_short_string_size(from, fp_quick_room(from));

	return size && to != from && !fp_copy_overlaps(to, from, size) && fp_quick_writes(to, size);
}

/* Lengths and comparisons: one bounded pass gives both the result and the verdict. */

#define LENGTH(name, unit, parameters, arguments, bound, bounded)                               \
	FP_SLOW_PATH(size_t, name, parameters,                                                  \
		     return fp_copy_measure(&call, text, bound, WIDTH(unit)) / WIDTH(unit))     \
	static FP_NOINLINE size_t within_##name(FP_LIST parameters, size_t room)                \
	{                                                                                       \
		size_t length = FP_LIBC(bounded)(text, room / WIDTH(unit));                     \
		return FP_LIKELY(length < room / WIDTH(unit)) ? length : slow_##name arguments; \
	}                                                                                       \
	FP_ENTRY(size_t, name, parameters)                                                      \
	{                                                                                       \
		size_t room = fp_quick_room(text);                                              \
		if (fp_bytes(bound, WIDTH(unit)) <= room)                                       \
			return FP_LIBC(name) arguments;                                         \
		if (WIDTH(unit) == FP_WIDE || !fp_shadow_on)                                    \
			return within_##name(FP_LIST arguments, room);                          \
		size_t size = fp_short_string_size((const char *)text, room);                   \
		return FP_LIKELY(size) ? size - 1 : slow_##name arguments;                      \
	}

LENGTH(strlen, char, (const char *text), (text), FP_UNBOUNDED, strnlen)
LENGTH(strnlen, char, (const char *text, size_t bound), (text, bound), bound, strnlen)
LENGTH(wcslen, wchar_t, (const wchar_t *text), (text), FP_UNBOUNDED, wcsnlen)
LENGTH(wcsnlen, wchar_t, (const wchar_t *text, size_t bound), (text, bound), bound, wcsnlen)

/* Compares count characters, and if that settles it, returns the result after the statement. */
#define TRY_COMPARING(count, bounded, length, statement)                                       \
	int order = FP_LIBC(bounded)(a, b, count);                                             \
	if (FP_LIKELY(order != 0 || (count) == most || FP_LIBC(length)(a, count) < (count))) { \
		statement;                                                                     \
		return order;                                                                  \
	}
#define COMPARE(name, unit, parameters, arguments, bound, bounded, length, comparison)     \
	FP_SLOW_PATH(int, name, (const unit *a, const unit *b, size_t most),               \
		     size_t count = fp_call_comparable(a, b, most, WIDTH(unit));           \
		     TRY_COMPARING(count, bounded, length,                                 \
				   fp_call_compared(&call, a, b, count, order, comparison, \
						    WIDTH(unit)));                         \
		     fp_call_compared_to_end(&call, a, b, WIDTH(unit)); return 1)          \
	static FP_NOINLINE int within_##name(const unit *a, const unit *b, size_t count,   \
					     size_t most)                                  \
	{                                                                                  \
		TRY_COMPARING(count, bounded, length, );                                   \
		return slow_##name(a, b, most);                                            \
	}                                                                                  \
	FP_ENTRY(int, name, parameters)                                                    \
	{                                                                                  \
		size_t room_a = fp_quick_room(a), room_b = fp_quick_room(b);               \
		size_t room = FP_MIN(room_a, room_b);                                      \
		if (fp_bytes(bound, WIDTH(unit)) <= room)                                  \
			return FP_LIBC(name) arguments;                                    \
		return within_##name(a, b, room / WIDTH(unit), bound);                     \
	}
#define COMPARE_PAIR(name, bounded, unit, ...)                                                     \
	COMPARE(name, unit, (const unit *a, const unit *b), (a, b), FP_UNBOUNDED, bounded,         \
		__VA_ARGS__)                                                                       \
	COMPARE(bounded, unit, (const unit *a, const unit *b, size_t bound), (a, b, bound), bound, \
		bounded, __VA_ARGS__)

COMPARE_PAIR(strcmp, strncmp, char, strnlen, FP_COMPARE_STRINGS)
COMPARE_PAIR(strcasecmp, strncasecmp, char, strnlen, FP_COMPARE_CASELESS)
COMPARE_PAIR(wcscmp, wcsncmp, wchar_t, wcsnlen, FP_COMPARE_STRINGS)
COMPARE_PAIR(wcscasecmp, wcsncasecmp, wchar_t, wcsnlen, FP_COMPARE_CASELESS)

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

/* Searches. Their result says how much of the text they have read. */

/* Ends a body. The search has read text up to end, which may use `result`, and `beyond` more. */
#define RETURN_SEARCHED(type, value, end, beyond)                         \
	type result = value;                                              \
	if (fp_call_minds_bytes())                                        \
		fp_call_searched(&call, text, end, beyond, WIDTH(*text)); \
	return result

#define SEEK(name)                                                                       \
	FP_HOT(char *, name, (const char *text, int sought), (text, sought), ends(text), \
	       fp_call_seeks(&call, text, sought, FP_NARROW);                            \
	       RETURN_SEARCHED(char *, FP_LIBC(name)(text, sought), result, 1))

SEEK(strchr)
SEEK(strchrnul)
FP_HOT(char *, strrchr, (const char *text, int sought), (text, sought), ends(text),
       fp_call_string(&call, text);
       return FP_LIBC(strrchr)(text, sought))
FP_CHECKED(wchar_t *, wcschr, (const wchar_t *text, wchar_t sought),
	   fp_call_seeks(&call, text, sought, FP_WIDE);
	   RETURN_SEARCHED(wchar_t *, FP_REAL(wcschr)(text, sought), result, 1))
FP_FORWARDED(wchar_t *, wcsrchr, (const wchar_t *text, wchar_t sought), (text, sought),
	     fp_call_wide_string(&call, text))

#define SEARCH(type, name, stop, end)                                                \
	FP_HOT(type, name, (const char *text, const char *pattern), (text, pattern), \
	       ends(text) && ends(pattern),                                          \
	       fp_call_searches(&call, text, pattern, stop, FP_NARROW);              \
	       RETURN_SEARCHED(type, FP_LIBC(name)(text, pattern), end, 1))
/* glibc measures the text ahead of the match, and would run out of a block that is unterminated. */
#define MATCH(name, stop)                                                                    \
	FP_HOT(char *, name, (const char *text, const char *pattern), (text, pattern),       \
	       ends(text) && ends(pattern),                                                  \
	       char *match = fp_call_searches(&call, text, pattern, stop, FP_NARROW);        \
	       RETURN_SEARCHED(char *, match ? match : FP_LIBC(name)(text, pattern), result, \
			       FP_LIBC(strlen)(pattern)))
#define WIDE_SEARCH(type, name, stop, end, beyond)                            \
	FP_CHECKED(type, name, (const wchar_t *text, const wchar_t *pattern), \
		   fp_call_searches(&call, text, pattern, stop, FP_WIDE);     \
		   RETURN_SEARCHED(type, FP_REAL(name)(text, pattern), end, beyond))

SEARCH(size_t, strspn, FP_STOP_STRANGER, text + result)
SEARCH(size_t, strcspn, FP_STOP_MEMBER, text + result)
SEARCH(char *, strpbrk, FP_STOP_MEMBER, result)
MATCH(strstr, FP_STOP_MATCH)
MATCH(strcasestr, FP_STOP_CASELESS_MATCH)
WIDE_SEARCH(size_t, wcsspn, FP_STOP_STRANGER, text + result, 1)
WIDE_SEARCH(size_t, wcscspn, FP_STOP_MEMBER, text + result, 1)
WIDE_SEARCH(wchar_t *, wcspbrk, FP_STOP_MEMBER, result, 1)
WIDE_SEARCH(wchar_t *, wcsstr, FP_STOP_MATCH, result, FP_LIBC(wcslen)(pattern))

/* Every byte of the token has been compared with the set. */
#define SPLIT(name, parameters, arguments, from, stop)                                            \
	FP_CHECKED(char *, name, parameters, fp_call_searches(&call, from, set, stop, FP_NARROW); \
		   char *token = FP_REAL(name) arguments;                                         \
		   fp_call_searched(&call, token, NULL, 0, FP_NARROW); return token)

SPLIT(strtok, (char *text, const char *set), (text, set), text, FP_STOP_TOKEN)
SPLIT(strtok_r, (char *text, const char *set, char **rest), (text, set, rest), text ? text : *rest,
      FP_STOP_TOKEN)
SPLIT(strsep, (char **rest, const char *set), (rest, set), *rest, FP_STOP_MEMBER)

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
