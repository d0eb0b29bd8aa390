/* check.h - look for damage in the whole heap. */
#ifndef FP_DETECT_FENCE_CHECK_H
#define FP_DETECT_FENCE_CHECK_H

#include "lib/arch/x86_64/caller.h"

/* Verifies every header, fence and freed fill while other threads run on. Each damaged block is
 * mended. Unless its write has been reported already, it is reported, with caller (which may be
 * NULL) as the place of discovery. Returns their number. */
size_t fp_fence_check_all(const struct fp_caller *caller);

#endif
