/* Preloaded into any program, this captures the stack at each malloc, realloc and free, and
 * compares it with libunwind's own unwinding. It is linked with lib/stack/, not with the heap. */
#define UNW_LOCAL_ONLY
#include "lib/options/options.h"
#include "lib/stack/stack.h"

#include <libunwind.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_realloc(void *block, size_t size) __asm__("__libc_realloc");
void libc_free(void *block) __asm__("__libc_free");

static atomic_ulong captures, differences;

FP_INLINE void compare(const struct fp_caller *caller)
{
	struct fp_frame ours[FP_MAX_FRAMES];
	void *theirs[FP_MAX_FRAMES + 1]; /* the first is the entry point */

	fp_options_load();

	fp_stack_id id = fp_stack_capture(caller);
	size_t count = fp_stack_frames(id, ours, FP_COUNT(ours));
	bool same = fp_stack_entry(id) == caller->entry &&
		    (size_t)unw_backtrace(theirs, (int)fp_options.frames + 1) == count + 1;

	for (size_t i = 0; same && i < count; i++)
		same = ours[i].pc + 1 == (uintptr_t)theirs[i + 1];
	captures++;
	differences += !same;
}

void *malloc(size_t size)
{
	compare(FP_CALLER());
	return libc_malloc(size);
}

void *realloc(void *block, size_t size)
{
	compare(FP_CALLER());
	return libc_realloc(block, size);
}

void free(void *block)
{
	if (block)
		compare(FP_CALLER());
	libc_free(block);
}

__attribute__((destructor)) static void tell(void)
{
	fprintf(stderr, "%lu differences in %lu captures\n", differences, captures);
}
