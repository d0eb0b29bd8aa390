/* range.h - report a call whose buffer runs out of its block. */
#ifndef FP_DETECT_CALL_RANGE_H
#define FP_DETECT_CALL_RANGE_H

#include "lib/arch/x86_64/caller.h"
#include "lib/finding/kind.h"

/* Reports that a call touches size bytes at pointer, more than fp_access_room(). Until
 * fp_guard_end_excuse(), this thread may touch the block's closed pages without a second finding.
 */
void fp_call_report_range(const void *pointer, size_t size, enum fp_access access,
			  const struct fp_caller *caller);

#endif
