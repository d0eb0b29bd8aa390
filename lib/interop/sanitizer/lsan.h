/* lsan.h - what a program says to LeakSanitizer: by calls, by hooks and by LSAN_OPTIONS. */
#ifndef FP_INTEROP_LSAN_H
#define FP_INTEROP_LSAN_H

#include "lib/base/base.h"

/* Call before a leak is recorded. Records the program's own suppressions, and returns false if it
 * has turned leak checks off or has had its last one. Runs the program's hooks. */
bool fp_lsan_wants_leaks(void);

void fp_lsan_set_root(uintptr_t start, size_t size, bool is_root);

/* The check that takes the place of the one at exit. */
void fp_lsan_check_last(void);
/* Is anything lost that no suppression has? */
bool fp_lsan_check(void);

#endif
