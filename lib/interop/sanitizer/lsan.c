#include "lib/interop/sanitizer/lsan.h"

#include "lib/base/text.h"
#include "lib/glibc/startup.h"
#include "lib/heap/layout.h"
#include "lib/interop/symbols.h"
#include "lib/leak/leak.h"
#include "lib/options/options.h"
#include "lib/os/file.h"
#include "lib/os/memory.h"
#include "lib/process/standalone.h"
#include "lib/record/remark.h"
#include "lib/record/session.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#define SEPARATORS " ,:\t\r\n"
#define LARGEST_FILE (16 * FP_MIB)

/* Finding the hooks takes a pass over the executable's symbols, which only a leak is worth. */
static struct {
	bool known;
	int (*is_turned_off)(void);
	const char *suppressions; /* their text, or NULL */
	const char *file;	  /* of more: its name, which no NUL ends */
	int file_length;
} program;

static bool checked_last;

static void read_options(const char *text)
{
	static const char option[] = "suppressions=";

	while (text && *(text += strspn(text, SEPARATORS))) {
		bool wanted = fp_text_starts_with(text, option);

		text += strcspn(text, "=" SEPARATORS);
		text += *text == '=';

		bool quoted = *text == '"' || *text == '\'';
		size_t length = quoted ? (size_t)(strchrnul(text + 1, *text) - (text + 1))
				       : strcspn(text, SEPARATORS);

		text += quoted;
		if (wanted) {
			program.file = text;
			program.file_length = (int)FP_MIN(length, PATH_MAX);
		}
		text += length + (quoted && text[length]);
	}
}

static const char *ask(const char *hook)
{
	const char *(*function)(void) = (const char *(*)(void))fp_symbols_function(hook);

	return function ? function() : NULL;
}

static void learn(void)
{
	if (program.known)
		return;
	program.is_turned_off = (int (*)(void))fp_symbols_function("__lsan_is_turned_off");
	program.suppressions = ask("__lsan_default_suppressions");
	read_options(ask("__lsan_default_options"));
	read_options(fp_startup_variable("LSAN_OPTIONS"));
	program.known = true;
}

/* Like LeakSanitizer, looks beside the executable too. Leaves the name in path. */
static int open_file(char path[static PATH_MAX])
{
	const char *executable = fp_session.start.executable;
	const char *cwd = fp_session.start.cwd ? fp_session.start.cwd : ".";
	const struct {
		const char *text;
		size_t length;
	} directories[] = { { executable, (size_t)(basename(executable) - executable) },
			    { cwd, strlen(cwd) } };
	int fd = -1;

	for (size_t i = FP_COUNT(directories); fd < 0 && i-- > 0;) {
		path[0] = '\0';
		if (program.file[0] != '/')
			fp_text_append(path, PATH_MAX, "%.*s/", (int)directories[i].length,
				       directories[i].text);
		fp_text_append(path, PATH_MAX, "%.*s", program.file_length, program.file);
		fd = fp_file_open(path, O_RDONLY | O_NONBLOCK);
	}
	return fd;
}

/* The text goes into the records, which may be judged on another machine. */
static void record_file(void)
{
	static char path[PATH_MAX];
	int fd = open_file(path);
	struct stat status = { 0 };
	bool readable = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
			(size_t)status.st_size <= LARGEST_FILE;
	size_t size = (size_t)status.st_size;
	char *text = readable ? fp_memory_map(size + 1) : NULL;

	if (text) {
		fp_record_suppressions(path, text, fp_file_read(fd, text, size, 0));
		fp_memory_unmap(text, size + 1);
	} else {
		fp_record_note("LSAN_OPTIONS: cannot read suppressions from %.*s: %s",
			       program.file_length, program.file,
			       fd < 0 ? strerrordesc_np(errno) : "it is no file of at most 16 MiB");
	}
	fp_file_close(fd);
}

static void record_suppressions(void)
{
	static _Atomic uint32_t recorded_for;

	if (atomic_exchange(&recorded_for, fp_session.tag) == fp_session.tag)
		return;
	if (program.suppressions)
		fp_record_suppressions("__lsan_default_suppressions", program.suppressions,
				       strlen(program.suppressions));
	if (program.file_length)
		record_file();
}

bool fp_lsan_wants_leaks(void)
{
	const char *name = basename(fp_session.start.executable);

	learn();
	if (checked_last) {
		fp_record_note("%s called __lsan_do_leak_check(), so later leaks are left out",
			       name);
		return false;
	}
	if (program.is_turned_off && program.is_turned_off()) {
		fp_record_note("%s has leaks, which its __lsan_is_turned_off() leaves out", name);
		return false;
	}
	record_suppressions();
	return true;
}

/* Outside the heap, all that the program may have written is a root already. */
void fp_lsan_set_root(uintptr_t start, size_t size, bool is_root)
{
	struct fp_block block;

	if (size && fp_block_at(start, &block) && block.record->state == FP_STATE_LIVE)
		fp_block_set_type(&block, is_root ? FP_TYPE_IGNORE : FP_TYPE_NORMAL);
}

void fp_lsan_check_last(void)
{
	if (!checked_last)
		fp_leak_scan(0, 0);
	checked_last = true;
}

/* Tests of leak checking hide a pointer for a while, so what is lost only gates if it stays so. But
 * only the command can apply suppressions, and it needs findings for that. */
bool fp_lsan_check(void)
{
	struct fp_scan_totals totals = fp_leak_count(0);

	if (!totals.blocks[FP_LEAK_DEFINITE] || !fp_lsan_wants_leaks())
		return false;
	if (!fp_session.has_suppressions && !fp_options.suppressions.count)
		return true;
	fp_leak_scan(0, 0);
	return fp_standalone_gates();
}
