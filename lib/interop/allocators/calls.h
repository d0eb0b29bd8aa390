/* calls.h - what jemalloc, tcmalloc and mimalloc offer beyond the C library, on our heap.
 *
 * A block's usable size is the size that was asked for, so that an overflow is seen to the byte.
 */
#ifndef FP_INTEROP_CALLS_H
#define FP_INTEROP_CALLS_H

#include "lib/base/base.h"

/* All of their arguments and results are integers or pointers. */
typedef uintptr_t fp_extended_entry(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
				    uintptr_t);

struct fp_extended_call {
	const char *name;
	fp_extended_entry *entry;
	bool like_operator; /* it may be one of C++'s operators under another name */
};

/* NULL if there is none of that name. */
const struct fp_extended_call *fp_extended_call_find(const char *name);

#endif
