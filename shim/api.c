/* api.c - the entry points behind <fencepost.h> and <fencepost/crtdbg.h>. */
#include "lib/api/crt.h"
#include "lib/api/describe.h"
#include "lib/api/ignore.h"
#include "lib/api/pool/pool.h"
#include "lib/api/since.h"
#include "lib/api/stats.h"
#include "lib/arch/x86_64/frame.h"
#include "lib/control/failure.h"
#include "lib/detect/fence/check.h"
#include "lib/detect/misuse/misuse.h"
#include "lib/heap/heap.h"
#include "lib/malloc/malloc.h"
#include "shim/shim.h"

#include <fencepost.h>

static size_t leaks_since(const struct fencepost_link_ *via, fencepost_mark_t mark)
{
	return fp_since_leaks(mark, fp_frame_roots(via->frame));
}

static size_t live_since(const struct fencepost_link_ *via, fencepost_mark_t mark)
{
	struct fp_caller caller = fp_frame_caller(via->frame, "fencepost_live_since");

	return fp_since_live(mark, &caller);
}

static size_t release(const struct fencepost_link_ *via, fencepost_mark_t mark)
{
	struct fp_caller caller = fp_frame_caller(via->frame, "fencepost_release");

	return fp_since_release(mark, &caller);
}

static void free_of_size(const struct fencepost_link_ *via, void *block, size_t size)
{
	struct fp_caller caller = fp_frame_caller(via->frame, "fencepost_free_sized");

	fp_free_sized(block, size, FP_UNSTATED, FP_FAMILY_MALLOC, &caller);
}

static size_t check(const struct fencepost_link_ *via)
{
	struct fp_caller caller = fp_frame_caller(via->frame, "fencepost_check");

	return fp_fence_check_all(&caller);
}

static int ignore(const void *block)
{
	return fp_pool_ignore((uintptr_t)block) || fp_ignore_block((uintptr_t)block);
}

static int ignore_begin(void)
{
	fp_ignore_begin();
	return 1;
}

static int ignore_end(void)
{
	return fp_ignore_end();
}

static int fail_after(size_t count)
{
	fp_failure_after(count);
	return 1;
}

/* This call has no link, so its caller is found on the stack, above the header's function. */
static fencepost_pool_t pool_create(const char *name)
{
	struct fp_frame frames[2];
	size_t depth = fp_stack_frames(fp_stack_capture(FP_CALLER()), frames, FP_COUNT(frames));

	return fp_pool_create(name, &(struct fp_pool_traits){ 0 },
			      depth == FP_COUNT(frames) ? frames[1].pc : 0);
}

static int pool_alloc(const struct fencepost_link_ *via, fencepost_pool_t pool, const void *object,
		      size_t size)
{
	struct fp_caller caller = fp_frame_caller(via->frame, "fencepost_pool_alloc");

	return fp_pool_alloc(pool, (struct fp_range){ (uintptr_t)object, (uintptr_t)object + size },
			     NULL, &caller);
}

static int pool_free(const struct fencepost_link_ *via, fencepost_pool_t pool, const void *object)
{
	struct fp_caller caller = fp_frame_caller(via->frame, "fencepost_pool_free");

	return fp_pool_free(pool, (uintptr_t)object, &caller);
}

static size_t pool_destroy(const struct fencepost_link_ *via, fencepost_pool_t pool)
{
	struct fp_caller caller = fp_frame_caller(via->frame, "fencepost_pool_destroy");

	return fp_pool_destroy(pool, &caller);
}

static const struct fencepost_calls_ calls = {
	.mark = fp_request_mark,
	.leaks_since = leaks_since,
	.live_since = live_since,
	.release = release,
	.free_sized = free_of_size,
	.check = check,
	.stats = fp_stats_fill,
	.describe = fp_describe,
	.ignore = ignore,
	.ignore_begin = ignore_begin,
	.ignore_end = ignore_end,
	.fail_after = fail_after,
	.pool_create = pool_create,
	.pool_alloc = pool_alloc,
	.pool_free = pool_free,
	.pool_destroy = pool_destroy,
};

/* The headers ask for their tables here, with a link in place of the stream. */
FP_EXPORT int malloc_info(int options, FILE *stream)
{
	if (options == 0)
		return fp_stats_print_xml(stream);
	if ((options != FENCEPOST_CALLS_ && options != FENCEPOST_CRT_CALLS_) || fp_heap_disabled)
		return EINVAL;

	struct fencepost_link_ *via = (void *)stream;
	via->table = options == FENCEPOST_CALLS_ ? (const void *)&calls : &fp_crt_calls;
	return 0;
}
