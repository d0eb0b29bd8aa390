#include "lib/pages/protect.h"

#include "lib/options/options.h"
#include "lib/os/memory.h"
#include "lib/os/seccomp.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux 6.13; older headers lack the names. */
enum { GUARD_INSTALL = 102, GUARD_REMOVE = 103 };

static bool install_region(void *start, size_t size)
{
	if (madvise(start, size, GUARD_INSTALL) == 0)
		return true;
	/* The kernel installs no guard region in locked memory. */
	return errno == EINVAL && munlock(start, size) == 0 &&
	       madvise(start, size, GUARD_INSTALL) == 0;
}

static void *map_protected(size_t size)
{
	if (size <= fp_protected_arena.largest_chunk)
		return fp_memory_map_aligned(size, FP_UNIT, PROT_NONE);

	/* The kernel grants any amount that is inaccessible: ask as glibc would. */
	void *start = fp_memory_map_aligned(size, FP_UNIT, PROT_READ | PROT_WRITE);
	if (start && mprotect(start, size, PROT_NONE) != 0) {
		fp_memory_unmap(start, size);
		return NULL;
	}
	return start;
}

static void *map_region(size_t size)
{
	void *start = fp_memory_map_aligned(size, FP_UNIT, PROT_READ | PROT_WRITE);

	if (start && !install_region(start, size)) {
		fp_memory_unmap(start, size);
		return NULL;
	}
	return start;
}

struct fp_arena fp_region_arena = { .map = map_region,
				    .first_chunk = FP_MIB / 2,
				    .largest_chunk = 4 * FP_MIB };
struct fp_arena fp_protected_arena = { .map = map_protected,
				       .first_chunk = FP_MIB,
				       .largest_chunk = 16 * FP_MIB };

/* An emulator may accept the advice and ignore it, so let the kernel try to read such a page. */
static bool probe(void)
{
	struct fp_run *run = fp_arena_take(&fp_region_arena, FP_UNIT, true);
	if (!run)
		return false;

	bool honoured = syscall(SYS_access, run->start, F_OK) < 0 && errno == EFAULT;
	fp_arena_give(run);
	if (!honoured)
		fp_arena_trim(&fp_region_arena);
	return honoured;
}

bool fp_protect_has_regions(void)
{
	static bool probed, works;

	if (FP_UNLIKELY(!probed)) {
		probed = true;
		works = fp_options.guard_method != FP_METHOD_MPROTECT && probe();
	}
	return works;
}

bool fp_protect_is_allowed(const struct fp_arena *arena)
{
	const long size = FP_PAGE, anonymous = MAP_PRIVATE | MAP_ANONYMOUS;

	if (!FP_SECCOMP_ALLOWS(SYS_rt_sigreturn))
		return false;
	if (arena == &fp_region_arena)
		return FP_SECCOMP_ALLOWS(SYS_madvise, 0, size, GUARD_INSTALL) &&
		       FP_SECCOMP_ALLOWS(SYS_madvise, 0, size, GUARD_REMOVE);
	return FP_SECCOMP_ALLOWS(SYS_mprotect, 0, size, PROT_READ | PROT_WRITE) &&
	       FP_SECCOMP_ALLOWS(SYS_mmap, 0, size, PROT_NONE, anonymous | MAP_FIXED, -1);
}

/* Guard regions leave a page's protection alone, so it has to be put back. */
static bool any_read_only;

void fp_protect_forbid_writes(struct fp_range pages)
{
	size_t size = pages.end - pages.start;

	if (FP_SECCOMP_ALLOWS(SYS_mprotect, 0, (long)size, PROT_READ | PROT_WRITE))
		any_read_only |= mprotect((void *)pages.start, size, PROT_READ) == 0;
}

static bool allow_writes(void *start, size_t size)
{
	return !any_read_only || mprotect(start, size, PROT_READ | PROT_WRITE) == 0;
}

bool fp_protect_open(const struct fp_run *run, struct fp_range pages)
{
	void *start = (void *)pages.start;
	size_t size = pages.end - pages.start;

	if (run->arena == &fp_region_arena)
		return allow_writes(start, size) && madvise(start, size, GUARD_REMOVE) == 0;
	return mprotect(start, size, PROT_READ | PROT_WRITE) == 0;
}

bool fp_protect_close(const struct fp_run *run, struct fp_range pages)
{
	void *start = (void *)pages.start;
	size_t size = pages.end - pages.start;

	if (run->arena == &fp_region_arena)
		return allow_writes(start, size) && install_region(start, size);
	/* Unlike mprotect, a new mapping merges with its closed neighbours. */
	return mmap(start, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
	       MAP_FAILED;
}

bool fp_protect_move(struct fp_range from, struct fp_range to)
{
	size_t size = from.end - from.start;

	/* One step would either leave a hole, which another thread might fill, or leave the result
	 * in two mappings, which older kernels cannot move again. */
	void *aside =
		mremap((void *)from.start, size, size, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, NULL);
	if (aside == MAP_FAILED)
		return false;
	if (mremap(aside, size, to.end - to.start, MREMAP_MAYMOVE | MREMAP_FIXED, to.start) !=
	    MAP_FAILED)
		return true;

	/* The kernel may have unmapped the target before it failed. */
	(void)!mmap((void *)to.start, to.end - to.start, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	memcpy((void *)to.start, aside, size);
	munmap(aside, size);
	return true;
}
