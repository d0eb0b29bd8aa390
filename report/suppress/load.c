/* load.c - a set of suppressions, and the files that it comes from. */
#include "report/suppress/entry.h"
#include "report/suppress/suppress.h"
#include "report/text/file.h"

#include <errno.h>
#include <string.h>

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

static bool has_brought(const struct fp_report_process *process,
			const struct fp_own_suppressions *wanted)
{
	for (const struct fp_own_suppressions *own = process->suppressions; own; own = own->next)
		if (own->text == wanted->text)
			return true;
	return false;
}

/* A finding that some other process shows too is not excused. */
static bool is_covered(const struct fp_report_finding *finding,
		       const struct fp_own_suppressions *own)
{
	for (guint i = 0; i < finding->processes->len; i++)
		if (!has_brought(finding->processes->pdata[i], own))
			return false;
	return finding->processes->len > 0 && !finding->suppression;
}

static void apply_own(struct fp_report *report, const struct fp_own_suppressions *own)
{
	struct fp_suppressions *set = fp_suppressions_new();
	g_autoptr(GPtrArray) covered = g_ptr_array_new();
	g_autoptr(GError) error = NULL;
	GPtrArray *all = report->findings;

	for (guint i = 0; i < all->len; i++)
		if (is_covered(all->pdata[i], own))
			g_ptr_array_add(covered, all->pdata[i]);
	report->findings = covered;
	if (fp_suppressions_parse(set, own->origin, own->text, strlen(own->text), &error))
		fp_suppressions_apply(set, report);
	else
		fp_report_add_reason(report, "%s", error->message);
	report->findings = all;
	fp_suppressions_free(set);
}

void fp_suppressions_apply_own(struct fp_report *report)
{
	g_autoptr(GHashTable) applied = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < report->processes->len; i++) {
		const struct fp_report_process *process = report->processes->pdata[i];

		for (const struct fp_own_suppressions *own = process->suppressions; own;
		     own = own->next)
			if (g_hash_table_add(applied, (void *)own->text))
				apply_own(report, own);
	}
}
