#include "lib/control/control.h"

#include "lib/control/failure.h"
#include "lib/control/rerun/rerun.h"
#include "lib/control/sampling.h"
#include "lib/control/watch.h"

bool fp_control_admit(struct fp_thread *thread, struct fp_request *request,
		      const struct fp_caller *caller)
{
	request->number = fp_request_number(thread);
	request->sampled = fp_sampling_is_due(thread, request->number);

	bool fails = fp_failure_is_due(request);
	uint64_t unseen = fp_sampling_distance(thread);
	unseen = FP_MIN(unseen, fp_failure_distance(thread));
	unseen = FP_MIN(unseen, fp_watch_distance(thread));
	fp_request_allow_fast(thread, unseen);

	/* These come last, as they may run the program's code, which may allocate. */
	fp_watch_request(request, caller);
	return !fails && fp_failure_vet(request);
}

void fp_control_allocated(const struct fp_request *request, const struct fp_block *block,
			  size_t kept)
{
	if (FP_UNLIKELY(fp_rerun_state) && !request->zeroed)
		fp_rerun_fill(request, block, kept);
}
