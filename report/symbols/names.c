#include "report/symbols/names.h"

#include "lib/base/base.h"
#include "lib/base/text.h"

/* libiberty would otherwise declare a basename() of its own. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

const char *fp_name_unversioned(struct fp_report *report, const char *symbol)
{
	g_autofree char *name = g_strndup(symbol, strcspn(symbol, "@"));

	return fp_report_string(report, name);
}

static bool is_copy_suffix(const char *suffix)
{
	static const char *const words[] = { "cold",	   "constprop", "isra", "llvm",
					     "localalias", "lto_priv",	"part", NULL };

	return suffix[strspn(suffix, "0123456789")] == '\0' || g_strv_contains(words, suffix);
}

const char *fp_name_demangled(struct fp_report *report, const char *symbol)
{
	g_autofree char *name = g_strdup(fp_name_unversioned(report, symbol));

	for (char *dot; (dot = strrchr(name, '.')) && dot != name && is_copy_suffix(dot + 1);)
		*dot = '\0';

	g_autofree char *demangled = cplus_demangle(name, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);

	return fp_report_string(report, demangled ? demangled : name);
}

const char *fp_name_source(struct fp_report *report, const char *directory, const char *file)
{
	if (!directory || !g_path_is_absolute(directory)) {
		if (!g_path_is_absolute(file))
			return fp_report_string(report,
						file + (g_str_has_prefix(file, "./") ? 2 : 0));
		directory = "/";
	}

	g_autofree char *path =
		g_path_is_absolute(file) ? g_strdup(file) : g_build_filename(directory, file, NULL);
	/* Only the file system knows where ".." leads after a symbolic link. */
	g_autofree char *resolved = strstr(path, "/../") ? realpath(path, NULL) : NULL;
	g_autofree char *plain = g_canonicalize_filename(resolved ? resolved : path, "/");

	return fp_report_string(report, plain);
}

bool fp_name_is_system_source(const char *path, const struct fp_list *prefixes)
{
	static const char *const directories[] = { "/usr/include", "/usr/lib", "/usr/lib64",
						   "/usr/local/include", "/rustc" };

	for (size_t i = 0; i < FP_COUNT(directories); i++)
		if (fp_path_is_under(path, directories[i]))
			return true;
	for (size_t i = 0; i < prefixes->count; i++)
		if (fp_path_is_under(path, prefixes->items[i]))
			return true;
	/* The standard library of a compiler that is installed elsewhere. */
	return strstr(path, "/include/c++/") || g_str_has_prefix(path, "/usr/src/rustc-");
}
