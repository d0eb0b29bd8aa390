/* personality.c - run our clean-up attributes without depending on libgcc_s.
 *
 * A dependency would displace the newer libgcc_s that a plugin brings. These two functions are
 * called only while an exception or a cancellation unwinds through an entry point, and by then the
 * program has loaded an unwinder, so they pass the work on to that one.
 */
#include "lib/elf/symbols.h"

#include <stdlib.h>

struct exception;
struct context;
typedef int personality_function(int version, int actions, uint64_t class,
				 struct exception *exception, struct context *context);
typedef void resume_function(struct exception *exception);

FP_HIDDEN personality_function __gcc_personality_v0;
FP_HIDDEN resume_function _Unwind_Resume;

enum { CONTINUE_UNWIND = 8 };

static _Thread_local resume_function *resume;

int __gcc_personality_v0(int version, int actions, uint64_t class, struct exception *exception,
			 struct context *context)
{
	struct fp_elf unwinder;

	if (!fp_elf_at((uintptr_t)__builtin_return_address(0), &unwinder))
		return CONTINUE_UNWIND;

	personality_function *theirs = fp_elf_address(&unwinder, "__gcc_personality_v0");
	resume = fp_elf_address(&unwinder, "_Unwind_Resume");
	/* An unwinder without them skips the clean-up, as longjmp() does. */
	if (!theirs || !resume)
		return CONTINUE_UNWIND;
	return theirs(version, actions, class, exception, context);
}

void _Unwind_Resume(struct exception *exception)
{
	resume(exception);
	abort();
}
