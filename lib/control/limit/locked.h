/* locked.h - locked memory, where RLIMIT_MEMLOCK binds.
 *
 * Our mappings alone exceed the usual limit. So mlockall() locks only the program's own mappings,
 * one by one, and leaves the heap out. A process that no limit binds gets the kernel's mlockall().
 *
 * Context: no lock of ours is held.
 */
#ifndef FP_CONTROL_LIMIT_LOCKED_H
#define FP_CONTROL_LIMIT_LOCKED_H

#include "lib/base/base.h"

/* As mlockall() and munlockall(). */
int fp_locked_lock_all(int flags);
int fp_locked_unlock_all(void);

/* The program has made this mapping. Preserves errno. */
void fp_locked_mapped(void *start, size_t size);

/* The kernel has refused to lock this range. Would it have agreed natively, where small blocks
 * share their pages and have no guards? Preserves errno. */
bool fp_locked_excuse(const void *start, size_t size);

#endif
