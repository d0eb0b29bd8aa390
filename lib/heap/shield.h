/* shield.h - blocks whose pages the program protects itself. Checks leave them alone until they
 * are freed. */
#ifndef FP_HEAP_SHIELD_H
#define FP_HEAP_SHIELD_H

#include "lib/heap/block.h"

/* Makes a shielded block's own pages readable and writable again. */
void fp_shield_lift(const struct fp_block *block);

#endif
