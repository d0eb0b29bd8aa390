#include "lib/control/limit/locked.h"

#include "lib/arch/x86_64/page.h"
#include "lib/control/limit/footprint.h"
#include "lib/os/memory.h"
#include "lib/pages/span.h"
#include "lib/procfs/maps.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int future_pid;  /* that asked for MCL_FUTURE: a child does not inherit it */
static atomic_uint lock_flags; /* for mlock2() */

static rlim_t lock_limit(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_MEMLOCK, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

/* Only trying tells: the capability that lifts the limit does not count in a user namespace. */
static bool binds(rlim_t limit)
{
	if (limit == 0 || limit > PTRDIFF_MAX)
		return false;

	size_t size = limit + FP_PAGE;
	void *probe = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);
	if (probe == MAP_FAILED)
		return true;
	munmap(probe, size);
	return false;
}

static void lock(uintptr_t start, uintptr_t end)
{
	if (start < end)
		syscall(SYS_mlock2, start, end - start, (unsigned)lock_flags);
}

static void lock_outside(struct fp_range range, const struct fp_ranges *own)
{
	size_t i = fp_ranges_find(own, range.start);

	for (; i < own->count && own->table[i].start < range.end; i++) {
		lock(range.start, own->table[i].start);
		range.start = own->table[i].end;
	}
	lock(range.start, range.end);
}

static void list_sparse(fp_range_list *list)
{
	for (struct fp_range range = { 0 }; (range = fp_memory_next_sparse(range.end)).end;)
		FP_VECTOR_PUSH(list, range);
}

/* False if the program is too large for the limit even natively. Without a limit, our memory is
 * locked too, but for what is sparse. */
static bool lock_current(rlim_t limit)
{
	fp_mappings mappings = { 0 };
	fp_range_list own = { 0 };
	size_t total = 0;
	bool listed = fp_maps_list(&mappings);

	for (size_t i = 0; i < mappings.count; i++)
		total += mappings.items[i].range.end - mappings.items[i].range.start;

	bool fits = listed &&
		    (limit == RLIM_INFINITY ||
		     total <= limit + fp_footprint_measure().mapped + fp_memory_sparse_size(false));
	if (limit != RLIM_INFINITY)
		fp_footprint_list(&own);
	else
		list_sparse(&own);
	fits &= !own.state.failed;
	for (size_t i = 0; fits && i < mappings.count; i++)
		lock_outside(mappings.items[i].range,
			     &(struct fp_ranges){ own.items, own.count, own.count });
	FP_VECTOR_FREE(&mappings);
	FP_VECTOR_FREE(&own);
	return fits;
}

/* The kernel's MCL_CURRENT would fault in all of our sparse address space. */
static int lock_all_without_limit(int flags)
{
	if (!(flags & MCL_CURRENT) || !fp_memory_sparse_size(false))
		return (int)syscall(SYS_mlockall, flags);
	if (syscall(SYS_mlockall, MCL_FUTURE | (flags & MCL_ONFAULT)) != 0)
		return -1;
	if (!(flags & MCL_FUTURE))
		syscall(SYS_munlockall);
	if (lock_current(RLIM_INFINITY))
		return 0;
	errno = ENOMEM;
	return -1;
}

int fp_locked_lock_all(int flags)
{
	int saved = errno;
	int when = flags & ~MCL_ONFAULT;
	rlim_t limit = lock_limit();

	if (!when || when & ~(MCL_CURRENT | MCL_FUTURE))
		return (int)syscall(SYS_mlockall, flags);

	lock_flags = flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0;
	if (!binds(limit))
		return lock_all_without_limit(flags);
	if (when & MCL_CURRENT && !lock_current(limit)) {
		errno = ENOMEM;
		return -1;
	}
	future_pid = when & MCL_FUTURE ? getpid() : 0;
	errno = saved;
	return 0;
}

int fp_locked_unlock_all(void)
{
	future_pid = 0;
	return (int)syscall(SYS_munlockall);
}

void fp_locked_mapped(void *start, size_t size)
{
	if (FP_UNLIKELY(future_pid) && future_pid == getpid()) {
		int saved = errno;

		lock((uintptr_t)start, (uintptr_t)start + size);
		errno = saved;
	}
}

bool fp_locked_excuse(const void *start, size_t size)
{
	static atomic_size_t excused;

	/* The sum is bounded, so that a program that looks for the limit finds one. */
	return errno == ENOMEM && size <= 2 * FP_PAGE && fp_span_at((uintptr_t)start) &&
	       atomic_fetch_add(&excused, size) + size <= lock_limit();
}
