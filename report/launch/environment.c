#include "report/launch/environment.h"

#include "lib/exec/preload.h"
#include "lib/options/table.h"
#include "lib/record/format.h"
#include "report/model/model.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

char *fp_find_library(GError **error)
{
	static const char *const places[] = { ".libs", FP_BINDIR_TO_LIBDIR };
	g_autofree char *self = realpath("/proc/self/exe", NULL);

	if (!self)
		self = realpath((const char *)getauxval(AT_EXECFN), NULL);

	g_autofree char *directory = g_path_get_dirname(self ? self : ".");
	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		g_autofree char *path = g_build_filename(places[i], FP_LIBRARY_NAME, NULL);
		char *library = g_canonicalize_filename(path, directory);

		if (access(library, R_OK) == 0)
			return library;
		g_free(library);
	}
	g_set_error(error, FP_ERROR, 0,
		    "cannot find " FP_LIBRARY_NAME " in %s/" FP_BINDIR_TO_LIBDIR, directory);
	return NULL;
}

static void add_option(GString *text, const struct fp_option *option, const char *value)
{
	g_autofree char *quoted = g_shell_quote(value);

	g_string_append_printf(text, "%s--%s=%s", text->len ? " " : "", option->name, quoted);
}

static void add_list(GString *text, const struct fp_option *option, const struct fp_list *list)
{
	bool paths = strcmp(option->value, "GLOB") != 0;

	for (size_t i = 0; i < list->count; i++) {
		g_autofree char *path = paths ? realpath(list->items[i], NULL) : NULL;

		add_option(text, option, path ? path : list->items[i]);
	}
}

static char *format_classes(unsigned classes)
{
	GString *names = g_string_new("none");

	for (unsigned i = 0; i < FP_LEAK_COUNT; i++)
		if (classes >> i & 1)
			g_string_append_printf(names, ",%s", fp_leak_class_names[i]);
	return g_string_free(names, false);
}

static char *format_choice(const struct fp_option *option, unsigned index)
{
	g_auto(GStrv) names = g_strsplit(option->value, "|", -1);

	return g_strdup(names[index]);
}

/* NULL for a list, and for text that is not set. */
static char *format_value(const struct fp_option *option, const struct fp_options *options)
{
	const void *member = (const char *)options + option->offset;

	switch (option->type) {
	case FP_OPTION_FLAG:
		return g_strdup(*(const bool *)member ? "yes" : "no");
	case FP_OPTION_NUMBER:
	case FP_OPTION_SIZE:
		return g_strdup_printf("%" PRIu64, *(const uint64_t *)member);
	case FP_OPTION_CHOICE:
		return format_choice(option, *(const unsigned *)member);
	case FP_OPTION_CLASSES:
		return format_classes(*(const unsigned *)member);
	case FP_OPTION_TEXT:
	case FP_OPTION_HEX:
		return g_strdup(*(const char *const *)member);
	case FP_OPTION_LIST:
		break;
	}
	return NULL;
}

char *fp_inherited_options(const struct fp_options *given)
{
	struct fp_options options = *given;
	GString *text = g_string_new(NULL);

	options.also_shown = options.show_leaks;
	for (const struct fp_option *option = fp_option_table;
	     option < fp_option_table + fp_option_count; option++) {
		if (!option->inherited)
			continue;

		g_autofree char *value = format_value(option, &options);
		g_autofree char *initial = format_value(option, &fp_option_defaults);
		if (option->type == FP_OPTION_LIST)
			add_list(text, option, fp_option_list(&options, option));
		else if (g_strcmp0(value, initial) != 0)
			add_option(text, option, value);
	}
	/* Not as --require, which a fencepost inside this run would take for its own. */
	for (size_t i = 0; i < options.require.count; i++)
		add_option(text, &(struct fp_option){ .name = "user" }, options.require.items[i]);
	return g_string_free(text, false);
}

static char **set_unless_empty(char **envp, const char *name, const char *value)
{
	return *value ? g_environ_setenv(envp, name, value, true) : g_environ_unsetenv(envp, name);
}

char **fp_launch_environment(const struct fp_options *options, const char *library,
			     const char *records)
{
	const char *others = g_getenv(FP_PRELOAD_VARIABLE);
	size_t size = strlen(library ? library : "") + strlen(others ? others : "") + sizeof(":");
	g_autofree char *preload = g_malloc0(size);
	g_autofree char *inherited = fp_inherited_options(options);
	char **envp = g_get_environ();

	fp_preload_append(preload, size, library, others);
	envp = set_unless_empty(envp, FP_PRELOAD_VARIABLE, preload);
	envp = set_unless_empty(envp, FP_OPTIONS_VARIABLE, inherited);
	return set_unless_empty(envp, FP_RUN_VARIABLE, records);
}
