/* asan.h - memory that a program poisons through AddressSanitizer's interface. */
#ifndef FP_INTEROP_ASAN_H
#define FP_INTEROP_ASAN_H

#include "lib/base/ranges.h"

void fp_asan_poison(struct fp_range range);
void fp_asan_unpoison(struct fp_range range);

/* To these, as to ASan, whatever of the heap is no live block's data is poisoned too. */
bool fp_asan_is_poisoned(uintptr_t address);
/* 0 if there is none. */
uintptr_t fp_asan_first_poisoned(struct fp_range range);

#endif
