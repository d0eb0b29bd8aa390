/* load.c - a set of suppressions, and the files that it comes from. */
#include "report/suppress/entry.h"
#include "report/suppress/suppress.h"
#include "report/text/file.h"

#include <errno.h>

#define MAX_FILE_MIB 256

struct fp_suppressions *fp_suppressions_new(void)
{
	struct fp_suppressions *set = g_new(struct fp_suppressions, 1);

	set->entries = g_array_new(false, false, sizeof(struct fp_entry));
	set->patterns = g_array_new(false, false, sizeof(struct fp_pattern));
	set->strings = g_string_chunk_new(BUFSIZ);
	return set;
}

void fp_suppressions_free(struct fp_suppressions *set)
{
	if (!set)
		return;
	g_array_unref(set->entries);
	g_array_unref(set->patterns);
	g_string_chunk_free(set->strings);
	g_free(set);
}

static bool load_file(struct fp_suppressions *set, const char *path, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	int cause = fp_read_text_file(path, MAX_FILE_MIB * FP_MIB, text);

	if (cause == EFBIG)
		g_set_error(error, FP_ERROR, 0, "%s: a suppression file may hold at most %d MiB",
			    path, MAX_FILE_MIB);
	else if (cause)
		g_set_error(error, FP_ERROR, 0, "%s: cannot read suppressions: %s", path,
			    g_strerror(cause));
	else
		return fp_suppressions_parse(set, path, text->str, text->len, error);
	return false;
}

struct fp_suppressions *fp_suppressions_load(const struct fp_list *paths, GError **error)
{
	struct fp_suppressions *set = fp_suppressions_new();

	for (size_t i = 0; i < paths->count; i++) {
		if (!load_file(set, paths->items[i], error)) {
			fp_suppressions_free(set);
			return NULL;
		}
	}
	return set;
}
