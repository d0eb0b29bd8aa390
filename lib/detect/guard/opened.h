/* opened.h - let the program go on after it has hit a closed page. */
#ifndef FP_DETECT_GUARD_OPENED_H
#define FP_DETECT_GUARD_OPENED_H

#include "lib/pages/arena.h"

/* The run, free or not, in which we have closed the page at address; or NULL. */
struct fp_run *fp_guard_closed_at(uintptr_t address);
/* Has a bad access come to this guard page through a whole breached one? */
bool fp_guard_was_crossed(uintptr_t address);
/* Lets the program past a bad access: opens the closed page at address, and fills it with 0xDD or
 * 0xFD. False if the access has run through, or the page is no block's. */
bool fp_guard_open_page(struct fp_run *run, uintptr_t address);
/* Closes such pages again. */
void fp_guard_close_again(struct fp_run *run);

#endif
