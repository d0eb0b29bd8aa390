#include "lib/heap/guarded/limits.h"

#include "lib/arch/x86_64/page.h"
#include "lib/os/file.h"
#include "lib/procfs/proc.h"

#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { ADDRESS_SPACE_SHARE = 32, DEFAULT_MAP_COUNT = 65530, SPARE_MAPPINGS = 16 };

static size_t address_space = SIZE_MAX;
/* 0 until they are needed. */
static size_t mappings, pages;

/* The number with which the file starts, or otherwise. */
static size_t read_number(const char *path, size_t otherwise)
{
	char text[20];
	int fd = fp_file_open(path, O_RDONLY);
	if (fd < 0)
		return otherwise;

	long length = syscall(SYS_read, fd, text, sizeof(text));
	size_t number = 0;
	fp_file_close(fd);
	for (long i = 0; i < length && text[i] >= '0' && text[i] <= '9'; i++)
		number = number * 10 + (size_t)(text[i] - '0');
	return number ? number : otherwise;
}

size_t fp_limit_address_space(void)
{
	return address_space / ADDRESS_SPACE_SHARE + 1;
}

void fp_limit_set_address_space(size_t limit)
{
	address_space = limit;
}

static size_t most_mappings(void)
{
	return read_number("/proc/sys/vm/max_map_count", DEFAULT_MAP_COUNT);
}

size_t fp_limit_mappings(void)
{
	/* At two mappings a block, this leaves the program a quarter. */
	if (!mappings)
		mappings = most_mappings() * 3 / 8 + 1;
	return mappings;
}

void fp_limit_mappings_reached(size_t blocks)
{
	mappings = blocks / 2 + 1;
}

static void count_line(const char *line, void *count)
{
	(void)line;
	++*(size_t *)count;
}

bool fp_limit_mappings_are_spent(void)
{
	size_t count = 0;

	fp_proc_each_line(FP_PROC "maps", count_line, &count);
	return count + SPARE_MAPPINGS > most_mappings();
}

size_t fp_limit_pages(void)
{
	struct sysinfo machine;

	if (!pages) {
		size_t memory =
			sysinfo(&machine) == 0 ? machine.totalram * machine.mem_unit : SIZE_MAX;
		size_t allowed = read_number("/sys/fs/cgroup/memory.max", SIZE_MAX);
		pages = FP_MIN(memory, allowed) / 3 / FP_PAGE + 1;
	}
	return pages;
}
