/* markup.c - put text into XML, HTML and JSON so that it stays text. */
#include "report/format/markup.h"

#include "report/json/emit.h"
#include "report/text/safe.h"

void fp_append_markup(GString *out, const char *safe)
{
	g_autofree char *escaped = g_markup_escape_text(safe, -1);

	g_string_append(out, escaped);
}

void fp_append_text(GString *out, const char *bytes)
{
	g_autofree char *safe = fp_safe(bytes);

	fp_append_markup(out, safe);
}

json_t *fp_json_text(const char *bytes)
{
	g_autofree char *safe = fp_safe(bytes);

	return json_string_nocheck(safe);
}

bool fp_append_json(GString *out, json_t *value)
{
	return fp_dump_json(out, value, JSON_COMPACT);
}

void fp_flush(FILE *out, GString *text)
{
	fwrite(text->str, 1, text->len, out);
	g_string_truncate(text, 0);
}
