#include "lib/control/failure.h"

#include "lib/control/rerun/rerun.h"
#include "lib/options/options.h"

static _Thread_local uint64_t fail_in; /* 1 fails the next request; 0 none */
static fp_request_vetter *_Atomic vetter;
static bool injected;

void fp_failure_after(uint64_t count)
{
	fail_in = count + 1;
	fp_request_allow_fast(fp_self, 0);
}

void fp_failure_vet_requests(fp_request_vetter *vet)
{
	vetter = vet;
	fp_request_close_fast_paths();
}

bool fp_failure_was_injected(void)
{
	return injected;
}

void fp_failure_forked(void)
{
	injected = false;
}

bool fp_failure_is_due(struct fp_request *request)
{
	bool fails = request->number == fp_options.fail_alloc;

	if (FP_UNLIKELY(fp_rerun_state) && !fp_rerun_admit(request))
		fails = true;
	if (fails)
		injected = true;
	return (fail_in && --fail_in == 0) || fails;
}

bool fp_failure_vet(const struct fp_request *request)
{
	return !vetter || vetter(request->replaces, request->size, request->number, request->stack);
}

uint64_t fp_failure_distance(const struct fp_thread *thread)
{
	return fail_in ? 0 : fp_request_distance(thread, fp_options.fail_alloc);
}
