#include "lib/exec/preload.h"

#include "lib/base/text.h"

#include <string.h>

/* Moves *list to its next entry, and returns that one's length: 0 at the end. */
static size_t next_entry(const char **list)
{
	if (!*list)
		return 0;
	*list += strspn(*list, FP_PRELOAD_SEPARATORS);
	return strcspn(*list, FP_PRELOAD_SEPARATORS);
}

static bool is_library(const char *entry, size_t length)
{
	size_t name = strlen(FP_LIBRARY_NAME);

	return length >= name && memcmp(entry + length - name, FP_LIBRARY_NAME, name) == 0;
}

bool fp_preload_has_library(const char *list)
{
	for (size_t length; (length = next_entry(&list)); list += length)
		if (list[0] == '/' && is_library(list, length))
			return true;
	return false;
}

void fp_preload_append(char *buffer, size_t size, const char *library, const char *list)
{
	const char *separator = library ? ":" : "";

	fp_text_append(buffer, size, "%s", library ? library : "");
	for (size_t length; (length = next_entry(&list)); list += length) {
		if (is_library(list, length))
			continue;
		fp_text_append(buffer, size, "%s%.*s", separator, (int)length, list);
		separator = ":";
	}
}
