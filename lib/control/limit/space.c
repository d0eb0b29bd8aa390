#include "lib/control/limit/space.h"

#include "lib/control/limit/footprint.h"
#include "lib/heap/guarded/guarded.h"
#include "lib/heap/guarded/limits.h"
#include "lib/heap/heap.h"
#include "lib/os/lock.h"
#include "lib/os/memory.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Room for our next tables and the heap's next chunk, which come in larger steps than glibc's. */
#define SLACK (3 * FP_MIB)
/* What we hold in a process that has done little. */
#define STARTING_FOOTPRINT (12 * FP_MIB)
/* The most that we claim: this much for guards and tables, and a multiple of the limit. */
#define FIXED_FOOTPRINT (512 * FP_MIB)
#define MOST_OVERHEAD 4
#define LARGEST_RESERVE (64 * FP_MIB)

/* Growing a stack and loading a library cannot be retried. So if we hold more than one part in
 * CROWDED of a limit, it is raised at once and not at the first failure. */
enum { CROWDED = 4, RESERVE_SHARE = 64 };

/* seen is valid while the kernel's limit equals real: others may change that behind our back. */
static struct limit {
	int resource;
	struct rlimit seen, real;
} limits[] = { { .resource = RLIMIT_AS }, { .resource = RLIMIT_DATA } };

static void *reserve; /* under a hard limit, for fp_space_release() */
static size_t reserve_size;

static bool change_real(struct limit *limit, struct rlimit real)
{
	if (syscall(SYS_prlimit64, 0, limit->resource, &real, NULL) != 0)
		return false;
	limit->real = real;
	return true;
}

static size_t lowest_seen(void)
{
	return FP_MIN(limits[0].seen.rlim_cur, limits[1].seen.rlim_cur);
}

static void refresh(void)
{
	for (struct limit *limit = limits; limit < limits + FP_COUNT(limits); limit++) {
		struct rlimit real = { RLIM_INFINITY, RLIM_INFINITY };

		syscall(SYS_prlimit64, 0, limit->resource, NULL, &real);
		if (real.rlim_cur != limit->real.rlim_cur || real.rlim_max != limit->real.rlim_max)
			limit->seen = limit->real = real;
	}
	fp_limit_set_address_space(lowest_seen());
}

static bool is_elastic(const struct limit *limit)
{
	return limit->seen.rlim_cur < limit->real.rlim_max;
}

static rlim_t raised(rlim_t soft, size_t extra, rlim_t hard)
{
	return soft + FP_MIN(extra + fp_footprint_reserved(), hard - soft);
}

static void allow(struct limit *limit, size_t extra)
{
	rlim_t hard = limit->real.rlim_max;

	change_real(limit, (struct rlimit){ raised(limit->seen.rlim_cur, extra, hard), hard });
}

/* The footprint is an estimate. Were it too high for some kind of block, raising the limit by it
 * again and again would never stop. */
static void allow_footprint(struct limit *limit, size_t footprint, size_t loan)
{
	size_t excess = footprint - FP_MIN(footprint, FIXED_FOOTPRINT);

	if (excess / MOST_OVERHEAD > limit->seen.rlim_cur)
		footprint = FIXED_FOOTPRINT + MOST_OVERHEAD * limit->seen.rlim_cur;
	allow(limit, footprint + SLACK + loan);
}

bool fp_space_adjust(size_t loan)
{
	fp_guard_lock();
	refresh();

	bool elastic = is_elastic(&limits[0]) || is_elastic(&limits[1]);
	if (elastic) {
		struct fp_footprint footprint = fp_footprint_measure();

		allow_footprint(&limits[0], footprint.mapped, loan);
		allow_footprint(&limits[1], footprint.writable, loan);
	}
	fp_guard_unlock();
	return elastic;
}

bool fp_space_make_room(size_t wanted)
{
	int saved = errno;
	bool made = !fp_lock_any_held() && fp_heap_release_memory(wanted);

	if (made)
		fp_space_adjust(0);
	errno = saved;
	return made;
}

static bool may_raise_hard_limits(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	return syscall(SYS_capget, &header, sets) == 0 &&
	       sets[CAP_TO_INDEX(CAP_SYS_RESOURCE)].effective & CAP_TO_MASK(CAP_SYS_RESOURCE);
}

static bool change(struct limit *limit, struct rlimit wanted)
{
	struct rlimit real = { wanted.rlim_cur, FP_MAX(wanted.rlim_max, limit->real.rlim_max) };

	if (wanted.rlim_cur > wanted.rlim_max) {
		errno = EINVAL;
		return false;
	}
	if (wanted.rlim_max > limit->seen.rlim_max && !may_raise_hard_limits()) {
		errno = EPERM;
		return false;
	}
	real.rlim_cur = raised(real.rlim_cur, 0, real.rlim_max);
	if (!change_real(limit, real))
		return false;
	limit->seen = wanted;
	fp_limit_set_address_space(lowest_seen());
	return true;
}

int fp_space_change_limit(int resource, const struct rlimit *wanted, struct rlimit *old)
{
	struct limit *limit = &limits[resource != RLIMIT_AS];
	struct rlimit copy = wanted ? *wanted : (struct rlimit){ 0 };

	fp_guard_lock();
	refresh();
	struct rlimit before = limit->seen;
	bool done = !wanted || change(limit, copy);
	fp_guard_unlock();

	if (!done)
		return -1;
	if (old)
		*old = before;
	if (wanted && copy.rlim_cur != RLIM_INFINITY &&
	    fp_footprint_measure().mapped > copy.rlim_cur / CROWDED)
		fp_space_make_room(0);
	return 0;
}

void fp_space_start(void)
{
	fp_guard_lock();
	refresh();
	for (struct limit *limit = limits; limit < limits + FP_COUNT(limits); limit++) {
		if (is_elastic(limit) && limit->seen.rlim_cur / CROWDED < STARTING_FOOTPRINT)
			allow(limit, STARTING_FOOTPRINT);
	}
	if (FP_MIN(limits[0].real.rlim_max, limits[1].real.rlim_max) != RLIM_INFINITY) {
		reserve_size = FP_MIN(lowest_seen() / RESERVE_SHARE, LARGEST_RESERVE);
		reserve = fp_memory_map(reserve_size);
	}
	fp_guard_unlock();
}

void fp_space_release(void)
{
	fp_guard_lock();
	if (reserve)
		fp_memory_unmap(reserve, reserve_size);
	reserve = NULL;
	fp_guard_unlock();

	fp_heap_release_memory(0);
	fp_space_adjust(PTRDIFF_MAX);
}
