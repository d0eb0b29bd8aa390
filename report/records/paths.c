#include "report/records/paths.h"

#include "lib/record/format.h"
#include "report/json/fields.h"
#include "report/json/read.h"
#include "report/text/progress.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

struct search {
	struct fp_report *report;
	GPtrArray *files;
	GHashTable *seen; /* "device:inode" */
};

/* Does it end before it has said what every report starts with? */
static bool is_cut_report(const char *text, size_t size)
{
	const char *start = "{\"format\":\"" FP_JSON_FORMAT "\"";

	for (size_t i = 0; i < size; i++)
		if (!g_ascii_isspace(text[i]) && (!*start || text[i] != *start++))
			return false;
	return true;
}

/* Among a build's other JSON files. One that is empty or unreadable may be a report too, and one
 * that a script has rewritten may name its format anywhere. */
static bool is_report(const char *path)
{
	static const char format[] = "\"" FP_JSON_FORMAT "\"";

	if (!g_str_has_suffix(path, ".json"))
		return false;

	g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
	size_t size = file ? g_mapped_file_get_length(file) : 0;

	const char *text = size ? g_mapped_file_get_contents(file) : "";

	return is_cut_report(text, size) || memmem(text, size, format, strlen(format));
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Returns whether entry is an input, or explains why there is none. */
static bool consider(struct search *search, const FTSENT *entry)
{
	const char *path = entry->fts_path;
	bool named = entry->fts_level == FTS_ROOTLEVEL;

	if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
		fp_report_add_reason(search->report, "cannot read %s: %s", path,
				     g_strerror(entry->fts_errno));
		return true;
	}
	if (named ? S_ISDIR(entry->fts_statp->st_mode)
		  : !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
			    !(g_str_has_suffix(path, FP_FILE_SUFFIX) || is_report(path)))
		return false;
	if (g_hash_table_add(search->seen, g_strdup_printf("%lu:%lu", entry->fts_statp->st_dev,
							   entry->fts_statp->st_ino)))
		g_ptr_array_add(search->files, g_strdup(path));
	return true;
}

static void search_path(struct search *search, char *path)
{
	FTS *tree = fts_open((char *[]){ path, NULL }, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
			     by_name);
	bool found = false;

	for (const FTSENT *entry; tree && (entry = fts_read(tree));)
		found |= consider(search, entry);
	if (tree)
		fts_close(tree);
	if (!found)
		fp_report_add_reason(search->report, "%s holds no records and no JSON report",
				     path);
}

static void read_file(struct fp_reader *reader, struct fp_report *report, const char *path)
{
	g_autoptr(GError) error = NULL;

	if (g_str_has_suffix(path, FP_FILE_SUFFIX)) {
		fp_reader_add_file(reader, path);
		/* Records may hold what a JSON report calls fixed. */
		g_ptr_array_set_size(report->fixed, 0);
	} else if (!fp_json_read(report, path, &error)) {
		fp_report_add_reason(report, "%s", error->message);
	}
}

void fp_reader_add_paths(struct fp_reader *reader, struct fp_report *report, char *const *paths)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct search search = { report, files, seen };

	for (; *paths; paths++)
		search_path(&search, *paths);
	for (unsigned i = 0; i < files->len; i++) {
		fp_progress_show("reading file", i + 1, files->len);
		read_file(reader, report, files->pdata[i]);
	}
	fp_progress_clear();
}
