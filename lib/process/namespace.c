#include "lib/process/namespace.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/options/select.h"
#include "lib/record/session.h"

#include <link.h>

static const char cause[] = "dlmopen() gave it a libc of its own";

static _Thread_local struct {
	size_t record;	   /* 0 once it is settled */
	size_t namespaces; /* before it */
} attempt;

/* The loader chains them behind the first for debuggers, from version 2 of that interface on. */
static size_t count_namespaces(void)
{
	uintptr_t space = (uintptr_t)&_r_debug, first_object;
	size_t count = 0;

	while (fp_peek(space + sizeof(struct r_debug), &space) &&
	       fp_peek(space + offsetof(struct r_debug, r_map), &first_object))
		count += first_object != 0;
	return count;
}

void fp_namespace_opening(const char *file)
{
	fp_namespace_settle();
	if (!file || !fp_session_is_users() ||
	    !fp_select_wanted(&fp_options, (struct fp_program_names){ file, NULL }))
		return;
	attempt.namespaces = _r_debug.r_version > 1 ? count_namespaces() : 0;
	attempt.record = fp_session_unchecked(0, file, cause);
}

void fp_namespace_settle(void)
{
	if (!attempt.record)
		return;
	if (_r_debug.r_version > 1 && count_namespaces() <= attempt.namespaces)
		fp_session_withdraw(attempt.record);
	else
		fp_session.unchecked = cause;
	attempt.record = 0;
}
