/* space.h - keep fencepost's footprint off the program's account.
 *
 * RLIMIT_AS and RLIMIT_DATA have two values here: the one that the program sees, and the kernel's.
 * The kernel's hard limit is never lowered, so that its soft limit can be raised by as much as we
 * take. Under a hard limit from outside the run, the heap can only release memory.
 *
 * Locking: the calls take the guard lock. They may change errno.
 */
#ifndef FP_CONTROL_LIMIT_SPACE_H
#define FP_CONTROL_LIMIT_SPACE_H

#include "lib/base/base.h"

#include <sys/resource.h>

static inline bool fp_space_is_limited_by(int resource)
{
	return resource == RLIMIT_AS || resource == RLIMIT_DATA;
}

/* As prlimit() on this process, for one of those two. */
int fp_space_change_limit(int resource, const struct rlimit *wanted, struct rlimit *old);

/* Bracket our start-up, during which the limits that the process was born with are lifted as far
 * as they can be. */
void fp_space_start(void);
void fp_space_started(void);

/* The kernel passes its values on through exec. This gives the program's too, as
 * FP_SPACE_VARIABLE=VALUE, or NULL if they are the same. Takes no lock. */
#define FP_SPACE_VARIABLE "FENCEPOST_LIMITS"
const char *fp_space_entry(void);

/* Sets the kernel's limits to the program's, plus what we hold now, plus loan. Takes time in
 * proportion to the heap. False if there is no limit that can be raised. */
bool fp_space_adjust(size_t loan);

/* A request for wanted bytes has failed: the heap releases memory, and the limits are adjusted.
 * False if there is no point in trying again, or a lock is held. Preserves errno. */
bool fp_space_make_room(size_t wanted);

/* The last leak scan has run out of memory: gives it all that can be had. */
void fp_space_release(void);

#endif
