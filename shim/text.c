/* text.c - entry points that convert text, or store it. */
#include "shim/checked.h"

#include "lib/detect/call/stored.h"

#include <arpa/inet.h>
#include <iconv.h>
#include <stdlib.h>
#include <time.h>
#include <wchar.h>

/* A character takes from one to MB_CUR_MAX bytes, so at least `least` of the input is read. */
#define RECODES_AS(name, parameters, arguments, least)                                      \
	FP_FORWARDED(size_t, name, parameters, arguments,                                   \
		     fp_call_text(&call, from, to ? (least) : FP_UNBOUNDED, sizeof(*from)); \
		     to = fp_call_offers_text(&call, to, bound, sizeof(*to)))
#define RECODES(name, to_unit, from_unit, least)                                                 \
	RECODES_AS(name, (to_unit * to, const from_unit *from, size_t bound), (to, from, bound), \
		   least)                                                                        \
	RECODES_AS(__##name##_chk,                                                               \
		   (to_unit * to, const from_unit *from, size_t bound, size_t limit),            \
		   (to, from, bound, fp_call_limit(&call, to, limit)), least)

RECODES(mbstowcs, wchar_t, char, bound)
RECODES(wcstombs, char, wchar_t, bound / MB_CUR_MAX)

#define FORMATS_TIME(name, unit)                                                           \
	FP_FORWARDED(size_t, name,                                                         \
		     (unit * to, size_t bound, const unit *format, const struct tm *time), \
		     (to, bound, format, time),                                            \
		     fp_call_text(&call, format, FP_UNBOUNDED, sizeof(unit));              \
		     to = fp_call_offers_text(&call, to, bound, sizeof(unit)))

FORMATS_TIME(strftime, char)
FORMATS_TIME(wcsftime, wchar_t)

FP_FORWARDED(size_t, strxfrm, (char *to, const char *from, size_t bound), (to, from, bound),
	     fp_call_string(&call, from);
	     to = fp_call_offers_text(&call, to, bound, FP_NARROW))
FP_CHECKED(const char *, inet_ntop, (int family, const void *address, char *to, socklen_t bound),
	   char *into = fp_call_offers_text(&call, to, bound, FP_NARROW);
	   return FP_REAL(inet_ntop)(family, address, into, bound) ? to : NULL)
FP_FORWARDED(int, setenv, (const char *name, const char *value, int replace),
	     (name, value, replace), fp_call_string(&call, name);
	     fp_call_string(&call, value))

/* These store binary data, which may look like the fill. */

FP_CHECKED(int, inet_pton, (int family, const char *text, void *to), fp_call_string(&call, text);
	   size_t size = family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
	   to = fp_call_offers(&call, to, size); int result = FP_REAL(inet_pton)(family, text, to);
	   fp_call_stored(&call, to, result == 1 ? size : 0); return result)
FP_CHECKED(int, inet_aton, (const char *text, struct in_addr *to), fp_call_string(&call, text);
	   to = fp_call_offers(&call, to, sizeof(*to)); int result = FP_REAL(inet_aton)(text, to);
	   fp_call_stored(&call, to, result ? sizeof(*to) : 0); return result)
FP_CHECKED(size_t, iconv, (iconv_t converter, char **from, size_t *left, char **to, size_t *room),
	   char *start = to ? *to : NULL;
	   size_t result = FP_REAL(iconv)(converter, from, left, to, room);
	   if (start) fp_call_received(&call, start, (size_t)(*to - start)); return result)

#define ENCODES(type, name, parameters, arguments)                                     \
	FP_CHECKED(type, name, parameters, type size = FP_REAL(name) arguments;        \
		   if (to && size != (type)-1) fp_call_wrote(&call, to, (size_t)size); \
		   return size)

ENCODES(int, wctomb, (char *to, wchar_t c), (to, c))
ENCODES(int, __wctomb_chk, (char *to, wchar_t c, size_t limit), (to, c, limit))
ENCODES(size_t, wcrtomb, (char *to, wchar_t c, mbstate_t *state), (to, c, state))
ENCODES(size_t, __wcrtomb_chk, (char *to, wchar_t c, mbstate_t *state, size_t limit),
	(to, c, state, limit))
