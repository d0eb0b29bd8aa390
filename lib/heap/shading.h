/* shading.h - keep the shadow of the heap: only the data of live blocks is allowed.
 *
 * The shadow of a very large run would cost more than its block, which may be sparse. So only the
 * first part of one is forbidden; its guard pages, if it has any, watch the rest.
 */
#ifndef FP_HEAP_SHADING_H
#define FP_HEAP_SHADING_H

#include "lib/heap/block.h"
#include "lib/pages/shadow.h"

#define FP_LONGEST_FORBIDDEN (4 * FP_MIB)

/* Maps the shadow, and paints the blocks that exist, all set. Other threads may be using the heap,
 * and a block that one of them allocates or frees meanwhile may be painted wrongly. The caller
 * holds no lock. */
bool fp_shading_start(bool tracks_unset);

/* The following need fp_shadow_on. */

/* A new block, whose first kept bytes realloc carries over from the live block at source. */
void fp_shading_carry_over(const struct fp_block *block, uintptr_t source, size_t kept);
/* Paints all of a block but its first kept bytes. */
void fp_shading_allocated(const struct fp_block *block, size_t kept, bool zeroed);
/* What lies around a block that has just been placed. */
void fp_shading_surround(const struct fp_block *block);
void fp_shading_resized(const struct fp_block *block, size_t old_size);
void fp_shading_freed(const struct fp_block *block);

#endif
