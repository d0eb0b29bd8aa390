/* control.h - show a request to everything that samples, fails or watches allocations. */
#ifndef FP_CONTROL_H
#define FP_CONTROL_H

#include "lib/heap/block.h"
#include "lib/heap/request.h"

/* Numbers the request, and sets how long the thread may then stay on the fast path. False if the
 * request is to fail. */
bool fp_control_admit(struct fp_thread *thread, struct fp_request *request,
		      const struct fp_caller *caller);

/* The request has its live block, whose first kept bytes realloc has carried over. */
void fp_control_allocated(const struct fp_request *request, const struct fp_block *block,
			  size_t kept);

#endif
