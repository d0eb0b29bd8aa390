#include "report/symbols/source.h"

#include "lib/base/base.h"
#include "report/symbols/intervals.h"

#include <string.h>
#include <sys/stat.h>

#define MAX_FILE_SIZE (64 * FP_MIB)
#define MAX_TEXT 200

struct fp_source {
	char *contents;
	GPtrArray *lines; /* into contents */
	GArray *by_text;  /* intervals that start at the hash of a line, with its number as value */
	struct timespec edited;
};

/* Indentation and spacing do not count. */
static uint64_t hash_line(const char *text)
{
	uint64_t hash = 0;

	for (; *text; text++)
		if (!g_ascii_isspace(*text))
			hash = fp_hash_mix(hash, (unsigned char)*text);
	return hash;
}

struct fp_source *fp_source_load(const char *path)
{
	struct stat status;
	char *contents;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
	    (size_t)status.st_size > MAX_FILE_SIZE ||
	    !g_file_get_contents(path, &contents, NULL, NULL))
		return NULL;

	struct fp_source *source = g_new(struct fp_source, 1);

	*source = (struct fp_source){ contents, g_ptr_array_new(), fp_intervals_new(),
				      status.st_mtim };
	for (char *rest = contents, *line; (line = strsep(&rest, "\n"));) {
		g_ptr_array_add(source->lines, line);
		fp_intervals_add(source->by_text, hash_line(line), 0, source->lines->len);
	}
	fp_intervals_sort(source->by_text);
	return source;
}

void fp_source_free(struct fp_source *source)
{
	if (!source)
		return;
	g_free(source->contents);
	g_ptr_array_unref(source->lines);
	g_array_unref(source->by_text);
	g_free(source);
}

bool fp_source_edited_since(const struct fp_source *source, struct timespec time)
{
	return source->edited.tv_sec != time.tv_sec ? source->edited.tv_sec > time.tv_sec
						    : source->edited.tv_nsec > time.tv_nsec;
}

char *fp_source_text(const struct fp_source *source, unsigned line)
{
	if (line == 0 || line > source->lines->len)
		return NULL;

	const char *text = source->lines->pdata[line - 1];

	text += strspn(text, " \t");

	g_autofree char *shown = g_strdelimit(g_strchomp(g_strndup(text, MAX_TEXT)), "\t", ' ');
	g_autofree char *valid = g_utf8_make_valid(shown, -1);

	return g_strconcat(valid, strnlen(text, MAX_TEXT + 1) > MAX_TEXT ? "..." : "", NULL);
}

uint64_t fp_source_statement(const struct fp_source *source, const struct fp_place *place)
{
	const char *text = source->lines->pdata[place->line - 1];
	uint64_t hash = hash_line(text);
	size_t equal_lines =
		fp_intervals_rank(source->by_text, hash, place->line) -
		fp_intervals_rank(source->by_text, hash, MIN(place->function_line, place->line));
	/* Compilers disagree on an expression's column, but not on which one it lies in. */
	size_t separators = 0;

	for (size_t i = 0; i + 1 < place->column && text[i]; i++)
		separators += text[i] == ';' || text[i] == ',';
	return fp_hash_mix(fp_hash_mix(hash, equal_lines), separators);
}
