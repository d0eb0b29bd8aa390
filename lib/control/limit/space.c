#include "lib/control/limit/space.h"

#include "lib/base/text.h"
#include "lib/control/limit/footprint.h"
#include "lib/glibc/startup.h"
#include "lib/heap/guarded/guarded.h"
#include "lib/heap/guarded/limits.h"
#include "lib/heap/heap.h"
#include "lib/os/lock.h"
#include "lib/os/memory.h"

#include <errno.h>
#include <linux/capability.h>
#include <string.h>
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

#define UNLIMITED                            \
	{                                    \
		RLIM_INFINITY, RLIM_INFINITY \
	}

/* seen is valid while the kernel's limit equals real: others may change that behind our back. */
static struct limit {
	int resource;
	struct rlimit seen, real;
} limits[] = { { RLIMIT_AS, UNLIMITED, UNLIMITED }, { RLIMIT_DATA, UNLIMITED, UNLIMITED } };

static void *reserve; /* under a hard limit, for fp_space_release() */
static size_t reserve_size;

static bool change_real(struct limit *limit, struct rlimit real)
{
	if (syscall(SYS_prlimit64, 0, limit->resource, &real, NULL) != 0)
		return false;
	limit->real = real;
	return true;
}

static bool are_equal(struct rlimit a, struct rlimit b)
{
	return a.rlim_cur == b.rlim_cur && a.rlim_max == b.rlim_max;
}

static size_t lowest_seen(void)
{
	return FP_MIN(limits[0].seen.rlim_cur, limits[1].seen.rlim_cur);
}

static void refresh(void)
{
	for (struct limit *limit = limits; limit < limits + FP_COUNT(limits); limit++) {
		struct rlimit real;

		if (syscall(SYS_prlimit64, 0, limit->resource, NULL, &real) == 0 &&
		    !are_equal(real, limit->real))
			limit->seen = limit->real = real;
	}
	fp_limit_set_address_space(lowest_seen());
}

static bool is_elastic(const struct limit *limit)
{
	return limit->seen.rlim_cur < limit->real.rlim_max;
}

static rlim_t raised(const struct limit *limit, struct rlimit base, size_t extra)
{
	extra += fp_memory_sparse_size(limit->resource == RLIMIT_DATA);
	return base.rlim_cur + FP_MIN(extra, base.rlim_max - base.rlim_cur);
}

static void allow(struct limit *limit, size_t extra)
{
	rlim_t hard = limit->real.rlim_max;

	change_real(limit,
		    (struct rlimit){
			    raised(limit, (struct rlimit){ limit->seen.rlim_cur, hard }, extra),
			    hard });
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
	real.rlim_cur = raised(limit, real, 0);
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

const char *fp_space_entry(void)
{
	static char entry[sizeof(FP_SPACE_VARIABLE "=") +
			  FP_COUNT(limits) * sizeof(struct rlimit) * 2 * 2];
	char text[sizeof(entry)] = FP_SPACE_VARIABLE "=";
	bool differs = false;

	for (const struct limit *limit = limits; limit < limits + FP_COUNT(limits); limit++) {
		differs |= !are_equal(limit->seen, limit->real);
		fp_text_append(text, sizeof(text), "%016lx%016lx%016lx%016lx", limit->seen.rlim_cur,
			       limit->seen.rlim_max, limit->real.rlim_cur, limit->real.rlim_max);
	}
	return differs ? memcpy(entry, text, sizeof(entry)) : NULL;
}

/* refresh() drops them again if they are out of date. */
static void inherit(const char *value)
{
	enum { DIGITS = 2 * sizeof(rlim_t) };

	for (struct limit *limit = limits; value && limit < limits + FP_COUNT(limits); limit++) {
		limit->seen.rlim_cur = fp_text_hex(&value, DIGITS);
		limit->seen.rlim_max = fp_text_hex(&value, DIGITS);
		limit->real.rlim_cur = fp_text_hex(&value, DIGITS);
		limit->real.rlim_max = fp_text_hex(&value, DIGITS);
	}
}

void fp_space_start(void)
{
	fp_guard_lock();
	inherit(fp_startup_variable(FP_SPACE_VARIABLE));
	refresh();
	for (struct limit *limit = limits; limit < limits + FP_COUNT(limits); limit++) {
		if (is_elastic(limit))
			allow(limit, PTRDIFF_MAX);
	}
	if (FP_MIN(limits[0].real.rlim_max, limits[1].real.rlim_max) != RLIM_INFINITY) {
		reserve_size = FP_MIN(lowest_seen() / RESERVE_SHARE, LARGEST_RESERVE);
		reserve = fp_memory_map(reserve_size);
	}
	fp_guard_unlock();
}

void fp_space_started(void)
{
	fp_guard_lock();
	for (struct limit *limit = limits; limit < limits + FP_COUNT(limits); limit++) {
		bool crowded = limit->seen.rlim_cur / CROWDED < STARTING_FOOTPRINT;

		if (is_elastic(limit))
			allow(limit, crowded ? STARTING_FOOTPRINT : 0);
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
