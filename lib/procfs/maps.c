#include "lib/procfs/maps.h"

#include "lib/arch/x86_64/page.h"
#include "lib/base/text.h"
#include "lib/os/meta.h"
#include "lib/os/seccomp.h"
#include "lib/procfs/proc.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOWEST_ADDRESS (64 * FP_KIB) /* vm.mmap_min_addr is no higher in practice */
#define HIGHEST_ADDRESS (((uintptr_t)1 << FP_ADDRESS_BITS) - FP_PAGE)
#define PROBING (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE)

static bool is_device(const char *path)
{
	if (fp_text_starts_with(path, "/dev/"))
		return !fp_text_starts_with(path, "/dev/zero") &&
		       !fp_text_starts_with(path, "/dev/shm/");
	return fp_text_starts_with(path, "/sys/") || fp_text_starts_with(path, "[v");
}

static bool is_on_disk(const char *path)
{
	return path[0] == '/' && !fp_text_starts_with(path, "/dev/") &&
	       !fp_text_starts_with(path, "/memfd:") && !fp_text_starts_with(path, "/SYSV");
}

static const char *next_field(const char *text)
{
	text += strcspn(text, " ");
	return text + strspn(text, " ");
}

/* start-end permissions offset device inode path */
static void add_line(const char *line, void *context)
{
	fp_mappings *mappings = context;
	uintptr_t start = fp_proc_hex(&line);
	line++;
	uintptr_t end = fp_proc_hex(&line);
	const char *permissions = next_field(line);
	const char *inode = next_field(next_field(next_field(permissions)));

	FP_VECTOR_PUSH(mappings, (struct fp_mapping){ .range = { start, end },
						      .readable = permissions[0] == 'r',
						      .writable = permissions[1] == 'w',
						      .executable = permissions[2] == 'x',
						      .shared = permissions[3] == 's',
						      .file = *inode != '0',
						      .on_disk = is_on_disk(next_field(inode)),
						      .device = is_device(next_field(inode)) });
}

static bool is_all_mapped(uintptr_t start, size_t size)
{
	return syscall(SYS_msync, start, size, MS_ASYNC) == 0;
}

/* The kernel looks for an overlap before it looks at limits, so only EEXIST means one. */
static bool is_all_unmapped(uintptr_t start, size_t size)
{
	void *claimed = mmap((void *)start, size, PROT_NONE, PROBING, -1, 0);

	if (claimed == MAP_FAILED)
		return errno != EEXIST;
	munmap(claimed, size);
	return true;
}

/* The end of the longest run of pages from start for which holds() is true. */
static uintptr_t extend(uintptr_t start, bool (*holds)(uintptr_t start, size_t size))
{
	for (size_t step = (size_t)1 << (FP_ADDRESS_BITS - 1); step >= FP_PAGE; step /= 2) {
		if (step <= HIGHEST_ADDRESS - start && holds(start, step))
			start += step;
	}
	return start;
}

void fp_maps_probe(fp_mappings *mappings)
{
	if (!FP_SECCOMP_ALLOWS(SYS_msync, 0, FP_PAGE, MS_ASYNC) || !FP_SECCOMP_ALLOWS(SYS_munmap) ||
	    !FP_SECCOMP_ALLOWS(SYS_mmap, 0, FP_PAGE, PROT_NONE, PROBING, -1))
		return;
	for (uintptr_t end = LOWEST_ADDRESS; end < HIGHEST_ADDRESS;) {
		uintptr_t start = extend(end, is_all_unmapped);

		end = extend(start, is_all_mapped);
		if (end == start)
			break;
		FP_VECTOR_PUSH(mappings, (struct fp_mapping){ .range = { start, end },
							      .readable = true,
							      .writable = true });
	}
}

bool fp_maps_list(fp_mappings *mappings)
{
	enum { USUAL_COUNT = 128 };
	size_t capacity;

	if (!FP_VECTOR_RESERVE(mappings, USUAL_COUNT))
		return false;
	/* A list that grew on the way may hold the place that it has left. */
	do {
		capacity = mappings->state.capacity;
		mappings->count = 0;
		if (!fp_proc_each_line(FP_PROC "maps", add_line, mappings)) {
			mappings->count = 0;
			fp_maps_probe(mappings);
		}
	} while (capacity != mappings->state.capacity);
	return mappings->count && !mappings->state.failed;
}

static fp_mappings *_Atomic remembered;

/* An older list is not freed, as a scan may be reading it. */
void fp_maps_remember(void)
{
	fp_mappings *mappings = fp_meta_alloc(sizeof(*mappings));

	if (mappings && fp_maps_list(mappings))
		remembered = mappings;
}

bool fp_maps_recall(fp_mappings *mappings)
{
	const fp_mappings *old = remembered;

	for (size_t i = 0; old && i < old->count; i++)
		FP_VECTOR_PUSH(mappings, old->items[i]);
	return mappings->count && !mappings->state.failed;
}
