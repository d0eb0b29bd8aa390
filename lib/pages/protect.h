/* protect.h - the two ways to make pages inaccessible.
 *
 * Each has an arena whose free runs are closed throughout. A guarded block opens the pages that it
 * lies on, so the guards on both sides cost nothing, and closes them when it is freed.
 * Locking: the caller lets one thread in at a time. The calls may change errno.
 */
#ifndef FP_PAGES_PROTECT_H
#define FP_PAGES_PROTECT_H

#include "lib/base/ranges.h"
#include "lib/pages/arena.h"

/* Guard regions (MADV_GUARD_INSTALL): quick and without limit, but they fill page tables, which
 * fork copies. */
extern FP_HIDDEN struct fp_arena fp_region_arena;
/* PROT_NONE: each open range costs two of the mappings that the kernel allows a process. */
extern FP_HIDDEN struct fp_arena fp_protected_arena;

/* Do the options allow guard regions, and does the kernel honour them? */
bool fp_protect_has_regions(void);

/* Do the seccomp filters let us open and close pages of this arena, and survive a hit? */
bool fp_protect_is_allowed(const struct fp_arena *arena);

bool fp_protect_open(const struct fp_run *run, struct fp_range pages);
/* Makes open pages read-only, until they are opened again or closed. */
void fp_protect_forbid_writes(struct fp_range pages);
/* Discards their contents too: they next open as zero. */
bool fp_protect_close(const struct fp_run *run, struct fp_range pages);

/* Moves open pages of the protected arena to the start of others, whose remainder becomes zero.
 * The former stay mapped. Needs no lock. */
bool fp_protect_move(struct fp_range from, struct fp_range to);

#endif
