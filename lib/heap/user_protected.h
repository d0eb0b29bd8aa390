/* user_protected.h - blocks whose pages the program protects itself. Checks leave them alone until
 * they are freed. */
#ifndef FP_HEAP_USER_PROTECTED_H
#define FP_HEAP_USER_PROTECTED_H

#include "lib/heap/block.h"

/* The program itself is changing the protection of these pages. */
void fp_user_protected_note(const void *pages, size_t size);

/* Makes such a block's own pages readable and writable again. */
void fp_user_protected_lift(const struct fp_block *block);

#endif
