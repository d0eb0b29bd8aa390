/* seccomp.h - know which system calls the program's seccomp filters allow.
 *
 * We keep a copy of each filter that the program installs, and run it ourselves before a call of
 * our own. All threads count as having all filters. The library's calls of syscall() and of libc's
 * thin wrappers do that by themselves (see shim/gate.c), and fail where the filter would kill. Ask
 * here only to leave out work that could not be finished.
 *
 * Context: asking is signal-safe and takes no lock. Adding a filter is as memory.h.
 */
#ifndef FP_OS_SECCOMP_H
#define FP_OS_SECCOMP_H

#include "lib/base/base.h"

#include <linux/filter.h>
#include <sys/syscall.h>

#define FP_SECCOMP_VARIABLE "FENCEPOST_SECCOMP"
#define FP_SYSCALL_ARGUMENTS 6

struct fp_filter;
extern FP_HIDDEN struct fp_filter *_Atomic fp_seccomp_filters;

static inline bool fp_seccomp_is_active(void)
{
	return FP_UNLIKELY(fp_seccomp_filters != NULL);
}

/* Takes a call's number and arguments, of which those left out are 0. */
#define FP_SECCOMP_ALLOWS(...)      \
	(!fp_seccomp_is_active() || \
	 !fp_seccomp_error((const long[1 + FP_SYSCALL_ARGUMENTS]){ __VA_ARGS__ }))

/* 0 if the call is allowed; otherwise the filter's own errno, or EPERM. */
int fp_seccomp_error(const long call[static 1 + FP_SYSCALL_ARGUMENTS]);

/* Call before the kernel gets a filter, since that may bind other threads at once. program is the
 * caller's pointer, which may be bad: the result is then NULL. */
struct fp_filter *fp_seccomp_add(const struct sock_fprog *program);
struct fp_filter *fp_seccomp_add_strict(void);
/* The kernel has refused that filter. Accepts NULL. */
void fp_seccomp_withdraw(struct fp_filter *filter);

/* Filters outlive exec. The first gives them as FP_SECCOMP_VARIABLE=VALUE, or NULL if there are
 * none or too many; the second takes that value, or NULL, in the new program. */
const char *fp_seccomp_entry(void);
void fp_seccomp_inherit(const char *value);

#endif
