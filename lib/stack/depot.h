/* depot.h - the table of distinct stacks.
 *
 * Recursion makes millions of them, so the table is bounded: the fuller it is, the fewer of a new
 * stack's innermost frames it keeps.
 */
#ifndef FP_STACK_DEPOT_H
#define FP_STACK_DEPOT_H

#include "lib/stack/stack.h"

/* New stacks are kept whole until there are this many. */
#define FP_DEPOT_WHOLE_STACKS ((fp_stack_id)1 << 19)

/* The id for an entry and its locations, innermost first. 0 if not even a part can be kept. */
fp_stack_id fp_depot_intern(const char *entry, const uint32_t *locations, size_t count);

#endif
