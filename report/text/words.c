#include "report/text/words.h"

#include <inttypes.h>

void fp_append_count(GString *out, uint64_t count, const char *noun)
{
	g_string_append_printf(out, "%" PRIu64 " %s", count, noun);
	if (count != 1)
		g_string_append(out, g_str_has_suffix(noun, "s") ? "es" : "s");
}

void fp_append_amount(GString *out, uint64_t bytes, uint64_t blocks)
{
	fp_append_count(out, bytes, "byte");
	g_string_append(out, " in ");
	fp_append_count(out, blocks, "block");
}

int fp_compare_strings(const void *left, const void *right)
{
	return g_strcmp0(*(char *const *)left, *(char *const *)right);
}
