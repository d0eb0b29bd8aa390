/* opened.h - let the program go on after it has hit a closed page. */
#ifndef FP_DETECT_GUARD_OPENED_H
#define FP_DETECT_GUARD_OPENED_H

#include "lib/pages/arena.h"

/* The run, free or not, in which we have closed the page at address; or NULL. */
struct fp_run *fp_guard_closed_at(uintptr_t address);
/* Has a bad access come to this guard page through a whole opened one? */
bool fp_guard_was_crossed(uintptr_t address);
/* Lets the program past a bad access: opens the closed page at address, and fills it with 0xDD or
 * 0xFD. False if the access has run through, or the page is no block's. After a read the page stays
 * closed to writes, which are another bug. */
bool fp_guard_open_page(struct fp_run *run, uintptr_t address, bool write);

/* Between these two, the thread runs a call that has been reported, so its hits are no findings.
 * The second closes the pages that were opened at either end of the call's buffer. */
void fp_guard_excuse(void);
void fp_guard_end_excuse(const void *pointer, size_t size);
bool fp_guard_is_excused(void);

#endif
