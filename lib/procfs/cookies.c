#include "lib/procfs/cookies.h"

#include "lib/base/text.h"
#include "lib/os/file.h"
#include "lib/procfs/proc.h"

#include <dirent.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct search {
	fp_cookie_visitor *visit;
	void *context;
};

static void read_line(const char *line, void *context)
{
	static const char label[] = " data:";
	const struct search *search = context;
	const char *field = strstr(line, label);

	if (field) {
		field += strlen(label);
		search->visit(fp_proc_hex(&field), search->context);
	}
}

/* signal: NUMBER/VALUE */
static void read_timer_line(const char *line, void *context)
{
	static const char label[] = "signal:";
	const struct search *search = context;
	const char *field = strchr(line, '/');

	if (field++ && strncmp(line, label, strlen(label)) == 0)
		search->visit(fp_proc_hex(&field), search->context);
}

static void read_descriptor(int directory, const char *name, struct search *search)
{
	static const char epoll[] = "anon_inode:[eventpoll]";
	char target[sizeof(epoll)] = "";
	char path[sizeof(FP_PROC "fdinfo/2147483647")] = "";

	syscall(SYS_readlinkat, directory, name, target, sizeof(target) - 1);
	if (strcmp(target, epoll) == 0) {
		fp_text_append(path, sizeof(path), FP_PROC "fdinfo/%s", name);
		fp_proc_each_line(path, read_line, search);
	}
}

void fp_cookies_each(fp_cookie_visitor *visit, void *context)
{
	struct dirent64 entries[2];
	int directory = fp_file_open(FP_PROC "fd", O_RDONLY);

	for (ssize_t size; (size = getdents64(directory, entries, sizeof(entries))) > 0;) {
		for (ssize_t at = 0; at < size;) {
			const struct dirent64 *entry = (const void *)((const char *)entries + at);

			read_descriptor(directory, entry->d_name,
					&(struct search){ visit, context });
			at += entry->d_reclen;
		}
	}
	fp_file_close(directory);
	fp_proc_each_line("/proc/self/timers", read_timer_line, &(struct search){ visit, context });
}
