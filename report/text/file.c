#include "report/text/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

char *fp_skip_byte_order_mark(const char *text)
{
	static const char mark[] = "\xef\xbb\xbf";

	return (char *)text + (g_str_has_prefix(text, mark) ? strlen(mark) : 0);
}

static int read_stream(FILE *file, size_t limit, GString *text)
{
	char buffer[BUFSIZ];
	struct stat status;

	if (fstat(fileno(file), &status) == 0 && (size_t)status.st_size > limit)
		return EFBIG;
	for (size_t size; (size = fread(buffer, 1, sizeof(buffer), file));) {
		const char *zero = memchr(buffer, '\0', size);

		g_string_append_len(text, buffer, zero ? zero + 1 - buffer : (gssize)size);
		if (text->len > limit)
			return EFBIG;
		if (zero || feof(file) || ferror(file))
			break;
	}
	return ferror(file) ? errno : 0;
}

int fp_read_text_file(const char *path, size_t limit, GString *text)
{
	FILE *file = fopen(path, "re");

	if (!file)
		return errno;

	int failure = read_stream(file, limit, text);

	fclose(file);
	return failure;
}

char *fp_read_proc(int pid, const char *name, size_t *size)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
	char *text = NULL;

	g_file_get_contents(path, &text, size, NULL);
	return text;
}
