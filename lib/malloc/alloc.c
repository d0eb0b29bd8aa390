#include "lib/malloc/alloc.h"

#include "lib/base/text.h"
#include "lib/control/control.h"
#include "lib/control/limit/space.h"
#include "lib/control/sampling.h"
#include "lib/detect/describe.h"
#include "lib/detect/misuse/misuse.h"
#include "lib/heap/alloc.h"
#include "lib/heap/heap.h"
#include "lib/malloc/bypass.h"
#include "lib/malloc/malloc.h"
#include "lib/malloc/start.h"
#include "lib/os/defer.h"
#include "lib/profile/profile.h"

#include <errno.h>

/* A kernel that overcommits would grant more, but the span map takes a 2,048th of that for real. */
#define IMPOSSIBLE ((size_t)1 << 42)

FP_COLD static void report_negative(size_t size, const struct fp_caller *caller)
{
	char message[FP_MESSAGE_SIZE] = "";

	fp_text_append(message, sizeof(message), "request for a negative size, %zd",
		       (ptrdiff_t)size);
	fp_misuse_bad_argument(message, caller);
}

bool fp_alloc_admit(struct fp_thread *thread, struct fp_request *request,
		    const struct fp_caller *caller)
{
	if (!request->stack)
		request->stack = fp_stack_capture(caller);
	if (request->size > PTRDIFF_MAX)
		report_negative(request->size, caller);
	return thread && fp_control_admit(thread, request, caller) && request->size < IMPOSSIBLE &&
	       request->align < IMPOSSIBLE;
}

bool fp_alloc_take(struct fp_thread *thread, const struct fp_request *request,
		   struct fp_block *block)
{
	struct fp_guard_plan plan;

	return fp_heap_take(thread, request, fp_sampling_plan(request, &plan) ? &plan : NULL,
			    block) ||
	       (fp_space_make_room(request->size) && fp_heap_take(thread, request, NULL, block));
}

void *fp_alloc_general(struct fp_request *request, const struct fp_caller *caller)
{
	if (FP_UNLIKELY(fp_heap_disabled))
		return fp_bypass_alloc(request);

	int saved = errno;
	struct fp_thread *thread = fp_malloc_enter();
	struct fp_block block;
	void *data = NULL;

	if (fp_alloc_admit(thread, request, caller) && fp_alloc_take(thread, request, &block)) {
		data = fp_heap_finish(thread, request, &block, 0);
		fp_control_allocated(request, &block, 0);
		fp_profile_allocated(data, request->stack, request->size);
	}
	fp_thread_leave(thread);
	errno = data ? saved : ENOMEM;
	return data;
}

void *fp_malloc_aligned(size_t size, size_t align, enum fp_family family,
			const struct fp_caller *caller)
{
	fp_defer_begin();
	return fp_defer_end(fp_alloc_general(
		&(struct fp_request){ .size = size, .align = align, .family = family }, caller));
}
