#include "lib/procfs/proc.h"

#include "lib/arch/x86_64/page.h"
#include "lib/base/text.h"
#include "lib/os/file.h"
#include "lib/os/scratch.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LONGEST_LINE = 255 };

static bool read_lines(int fd, char *buffer, void (*visit)(const char *, void *), void *context)
{
	size_t kept = 0;

	for (;;) {
		long got = syscall(SYS_read, fd, buffer + kept, FP_PAGE - kept);
		if (got <= 0)
			return got == 0;

		char *line = buffer, *end = buffer + kept + got;
		for (char *stop; (stop = memchr(line, '\n', (size_t)(end - line)));
		     line = stop + 1) {
			*stop = '\0';
			visit(line, context);
		}
		kept = FP_MIN((size_t)(end - line), LONGEST_LINE);
		memmove(buffer, line, kept);
	}
}

bool fp_proc_each_line(const char *path, void (*visit)(const char *line, void *context),
		       void *context)
{
	char *buffer = fp_scratch_alloc(FP_PAGE);
	int fd = buffer ? fp_file_open(path, O_RDONLY) : -1;
	bool whole = fd >= 0 && read_lines(fd, buffer, visit, context);

	fp_file_close(fd);
	fp_scratch_free(buffer, FP_PAGE);
	return whole;
}

uintptr_t fp_proc_hex(const char **text)
{
	while (**text == ' ' || **text == '\t')
		++*text;
	return fp_text_hex(text, SIZE_MAX);
}

uint64_t fp_proc_decimal(const char **text)
{
	uint64_t value = 0;

	for (; **text >= '0' && **text <= '9'; ++*text)
		value = value * 10 + (uint64_t)(**text - '0');
	return value;
}

static void note_tracer(const char *line, void *traced)
{
	static const char label[] = "TracerPid:";

	if (fp_text_starts_with(line, label)) {
		line += strlen(label);
		*(bool *)traced = fp_proc_hex(&line);
	}
}

bool fp_proc_is_traced(void)
{
	bool traced = false;

	fp_proc_each_line(FP_PROC "status", note_tracer, &traced);
	return traced;
}
