#include "lib/options/select.h"

#include <fnmatch.h>
#include <locale.h>
#include <string.h>

static bool matches_path(const char *glob, const char *path)
{
	bool directories = strchr(glob, '/');

	while (path) {
		const char *slash = strchr(path, '/');

		if ((directories || !slash) && fnmatch(glob, path, 0) == 0)
			return true;
		path = slash ? slash + 1 : NULL;
	}
	return false;
}

bool fp_select_matches(const char *glob, struct fp_program_names names)
{
	/* In a multibyte locale fnmatch() allocates. The C locale is a static object. */
	locale_t previous = uselocale(newlocale(LC_ALL_MASK, "C", NULL));
	bool found = matches_path(glob, names.executable) || matches_path(glob, names.invoked);

	uselocale(previous);
	return found;
}

static bool any_matches(const struct fp_list *globs, struct fp_program_names names)
{
	for (size_t i = 0; i < globs->count; i++)
		if (fp_select_matches(globs->items[i], names))
			return true;
	return false;
}

bool fp_select_wanted(const struct fp_options *options, struct fp_program_names names)
{
	return (!options->only.count || any_matches(&options->only, names)) &&
	       !any_matches(&options->skip, names);
}

bool fp_select_named(const struct fp_options *options, struct fp_program_names names)
{
	return any_matches(&options->user, names) || any_matches(&options->only, names) ||
	       any_matches(&options->require, names);
}
