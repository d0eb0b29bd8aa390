/* limits.h - how much guards may take without depriving the program.
 *
 * Locking: the caller holds the guard lock. The calls may change errno.
 */
#ifndef FP_HEAP_GUARDED_LIMITS_H
#define FP_HEAP_GUARDED_LIMITS_H

#include "lib/base/base.h"

/* Address space for the guards of small blocks and for freed guarded blocks. */
size_t fp_limit_address_space(void);
/* Sets what that is a part of: the address space that the program may have. */
void fp_limit_set_address_space(size_t limit);

/* Live blocks in the protected arena. */
size_t fp_limit_mappings(void);
/* The kernel has refused a mapping with this many such blocks: keep well below from now on. */
void fp_limit_mappings_reached(size_t blocks);
/* Has the process about as many mappings as the kernel allows? Takes time in proportion to them. */
bool fp_limit_mappings_are_spent(void);

/* Live small blocks, a page each. */
size_t fp_limit_pages(void);

#endif
