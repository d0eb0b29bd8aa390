/* ignore.h - deliberate leaks. */
#ifndef FP_API_IGNORE_H
#define FP_API_IGNORE_H

#include "lib/base/base.h"
#include "lib/finding/kind.h"

/* Bracket the allocations of this thread that are to be ignored. Pairs nest; an end that has no
 * beginning does nothing and returns false. */
void fp_ignore_begin(void);
bool fp_ignore_end(void);

/* The type that the brackets give to what this thread allocates now. */
enum fp_block_type fp_ignore_type(void);

/* Ignores the live heap block that address points into. False if there is none. */
bool fp_ignore_block(uintptr_t address);

#endif
