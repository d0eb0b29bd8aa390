#include "lib/interop/valgrind/request.h"

#include "lib/api/lock.h"
#include "lib/arch/x86_64/client_request.h"
#include "lib/container/vector.h"
#include "lib/detect/annotated.h"
#include "lib/interop/valgrind/codes.h"
#include "lib/leak/leak.h"
#include "lib/options/options.h"
#include "lib/os/lock.h"
#include "lib/record/remark.h"
#include "lib/record/session.h"

#include <errno.h>

static _Thread_local unsigned disablings;
/* Where bad accesses are not reported. Under fp_api_lock(). */
static FP_VECTOR(struct fp_range) excused;
static struct fp_scan_totals last_check;

static bool is_excused(uintptr_t address)
{
	bool found = false;

	if (!excused.count || fp_lock_any_held())
		return false;
	fp_api_lock();
	for (size_t i = 0; i < excused.count; i++)
		found |= fp_range_has(excused.items[i], address);
	fp_api_unlock();
	return found;
}

static bool is_wanted(const struct fp_finding *finding)
{
	if (finding->kind == FP_KIND_LEAK)
		return true;
	return !disablings && !(finding->access && !finding->use && is_excused(finding->address));
}

static void change_disablings(intptr_t change)
{
	fp_record_set_filter(is_wanted);
	if (change > 0)
		disablings++;
	else if (disablings)
		disablings--;
}

static void excuse(struct fp_range range, bool is_on)
{
	fp_record_set_filter(is_wanted);
	fp_api_lock();
	for (size_t i = excused.count; i-- > 0;) {
		struct fp_range old = excused.items[i];

		if (old.end <= range.start || old.start >= range.end)
			continue;
		excused.items[i] = excused.items[--excused.count];
		if (old.start < range.start)
			FP_VECTOR_PUSH(&excused, (struct fp_range){ old.start, range.start });
		if (old.end > range.end)
			FP_VECTOR_PUSH(&excused, (struct fp_range){ range.end, old.end });
	}
	if (is_on)
		FP_VECTOR_PUSH(&excused, range);
	fp_api_unlock();
}

/* Lost, possibly lost, reachable and suppressed. Suppressions are applied after the run. */
static void give_counts(const struct fp_client_request *request, const uint64_t *counts)
{
	const uint64_t answers[] = { counts[FP_LEAK_DEFINITE] + counts[FP_LEAK_INDIRECT],
				     counts[FP_LEAK_POSSIBLE], counts[FP_LEAK_REACHABLE], 0 };

	for (size_t i = 0; i < FP_COUNT(answers); i++)
		*(unsigned long *)request->arguments[i] = answers[i];
}

static bool serve_general(struct fp_client_request *request)
{
	const uintptr_t *argument = request->arguments;

	switch (request->code) {
	case FP_REQUEST_RUNNING_ON_VALGRIND:
	case FP_REQUEST_REPLACES_MALLOC:
		/* Tests skip themselves on it, so only those who ask for Valgrind get it. */
		request->result = fp_options.as_valgrind;
		return true;
	case FP_REQUEST_COUNT_ERRORS:
		request->result = fp_session.errors;
		return true;
	case FP_REQUEST_DISABLE_ERROR_REPORTING:
		change_disablings((int)argument[0]);
		return true;
	case FP_REQUEST_DISABLE_ADDR_ERROR_REPORTING_IN_RANGE:
	case FP_REQUEST_ENABLE_ADDR_ERROR_REPORTING_IN_RANGE:
		excuse(fp_range_of(argument[0], argument[1]),
		       request->code == FP_REQUEST_DISABLE_ADDR_ERROR_REPORTING_IN_RANGE);
		request->result = 1;
		return true;
	case FP_REQUEST_DO_LEAK_CHECK:
		last_check = argument[0] ? fp_leak_count(request->roots)
					 : fp_leak_scan(0, request->roots);
		return true;
	case FP_REQUEST_COUNT_LEAKS:
		give_counts(request, last_check.bytes);
		return true;
	case FP_REQUEST_COUNT_LEAK_BLOCKS:
		give_counts(request, last_check.blocks);
		return true;
	/* These help Valgrind with what is no trouble to us. Generated code is never translated,
	 * and the handle that DISCARD takes is that of MAKE_MEM, which means nothing. */
	case FP_REQUEST_DISCARD_TRANSLATIONS:
	case FP_REQUEST_STACK_REGISTER:
	case FP_REQUEST_STACK_DEREGISTER:
	case FP_REQUEST_STACK_CHANGE:
	case FP_REQUEST_DISCARD:
		return true;
	default:
		return false;
	}
}

static const char *name_of(uintptr_t code)
{
#define NAME(name, number) \
	case number:       \
		return "VALGRIND_" #name;

	switch (code) {
		FP_REQUESTS(NAME)
	default:
		return NULL;
	}
}

static void serve(struct fp_client_request *request)
{
	enum { TOOL_SHIFT = 16 };
	uintptr_t tool = request->code >> TOOL_SHIFT << TOOL_SHIFT;

	/* Memcheck too passes over those for Helgrind, Callgrind and the other tools. */
	if (tool && tool != FP_MEMCHECK(0))
		return;
	request->caller.entry = name_of(request->code);
	if (fp_client_request_serve_memory(request) || fp_client_request_serve_pools(request) ||
	    serve_general(request))
		return;
	if (request->caller.entry)
		fp_record_note("%s is not honoured", request->caller.entry);
	else
		fp_record_note("Valgrind's client request 0x%lx is not honoured", request->code);
}

void fp_client_request_answer(ucontext_t *context)
{
	const uintptr_t *words = fp_client_request_words(context);
	struct fp_client_request request = { .code = words[0],
					     .arguments = words + 1,
					     .result = *fp_client_request_result(context),
					     .caller = fp_client_request_caller(context),
					     .roots = (uintptr_t)&context->uc_mcontext };
	int saved = errno;

	serve(&request);
	*fp_client_request_result(context) = request.result;
	errno = saved;
}
