#include "report/symbols/wrappers.h"

#include <glib.h>

static bool matches(GRegex **regex, const char *pattern, const char *name)
{
	if (!*regex)
		*regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	return name && g_regex_match(*regex, name, 0, NULL);
}

bool fp_name_suggests_allocator(const char *name)
{
	static GRegex *regex;

	return matches(&regex,
		       "(?i)alloc|memalign|(str|mem|wcs)n?dup|asprintf|free|operator (new|delete)",
		       name);
}

bool fp_name_is_wrapper(const char *name)
{
	static GRegex *regex;

	return matches(&regex,
		       "^_*([a-z]|[a-zA-Z0-9]{1,3}_x?|[A-Z]+_|safe_|checked_)"
		       "((m|c|z|re)alloc|strn?dup|memdup)[0-9]?(_n)?$"
		       "|^([xz]|g_)free$|^operator (new|delete)",
		       name);
}
