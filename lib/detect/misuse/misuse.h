/* misuse.h - explain a release that does not fit its allocation. */
#ifndef FP_DETECT_MISUSE_H
#define FP_DETECT_MISUSE_H

#include "lib/heap/free.h"

/* Reports the release of something other than a live block. block is the one at the pointer, or
 * NULL. Returns true if that block is live and plainly what the program meant to free. */
bool fp_misuse_not_a_block(const struct fp_release *release, const struct fp_block *block);

/* Reports a family, size or alignment that is not the block's. */
void fp_misuse_check_claims(const struct fp_release *release, const struct fp_block *block);

#endif
