#include "lib/control/watch.h"

#include "lib/control/debug.h"
#include "lib/detect/fence/check.h"
#include "lib/options/options.h"
#include "lib/record/session.h"

#include <signal.h>

static unsigned check_interval;
static _Thread_local unsigned unchecked_calls;

uint64_t fp_watch_break_at(uint64_t request)
{
	fp_options_load();

	uint64_t previous = fp_options.break_at;
	fp_options.break_at = request;
	fp_request_interrupt_fast_paths();
	return previous;
}

void fp_watch_check_every(unsigned interval)
{
	check_interval = interval;
	if (interval)
		fp_request_close_fast_paths();
}

void fp_watch_count_call(const struct fp_caller *caller)
{
	if (check_interval && ++unchecked_calls >= check_interval) {
		unchecked_calls = 0;
		fp_fence_check_all(caller);
	}
}

void fp_watch_request(const struct fp_request *request, const struct fp_caller *caller)
{
	fp_watch_count_call(caller);
	if (request->number != fp_options.break_at)
		return;
	if (!fp_options.debug) {
		(void)raise(SIGTRAP);
		return;
	}

	/* Every process has a request of that number, a shell or a test runner too. */
	fp_stack_id stack = fp_stack_capture(caller);
	if (fp_session_is_users() || fp_stack_is_user(stack))
		fp_debug_stop(stack, "this is the allocation that --break-at names", NULL);
}

uint64_t fp_watch_distance(const struct fp_thread *thread)
{
	return fp_request_distance(thread, fp_options.break_at);
}
