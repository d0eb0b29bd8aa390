/* failure.h - make allocations fail: --fail-alloc, --fail-each, and at the program's own wish. */
#ifndef FP_CONTROL_FAILURE_H
#define FP_CONTROL_FAILURE_H

#include "lib/heap/request.h"

/* Lets this thread's next count allocations succeed and fails the one after. UINT64_MAX cancels. */
void fp_failure_after(uint64_t count);

/* Asks vet, with no lock held, before each allocation from now on; false makes it fail. replaces
 * is what realloc was given. */
typedef bool fp_request_vetter(void *replaces, size_t size, uint64_t request, fp_stack_id stack);
void fp_failure_vet_requests(fp_request_vetter *vet);

/* Has a request been made to fail by --fail-alloc or --fail-each? */
bool fp_failure_was_injected(void);
/* In a forked child: a death test may follow a failure that its parent handled well. */
void fp_failure_forked(void);

/* For control.c. The distance is the number of requests that this file need not see. */
bool fp_failure_is_due(struct fp_request *request);
bool fp_failure_vet(const struct fp_request *request);
uint64_t fp_failure_distance(const struct fp_thread *thread);

#endif
