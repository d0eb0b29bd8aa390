#include "lib/api/crt_hook.h"

#include "lib/control/failure.h"
#include "lib/heap/events.h"

#include <stdatomic.h>

static _Atomic(_CRT_ALLOC_HOOK) alloc_hook;

static bool ask(int operation, void *block, size_t size, uint64_t request, fp_stack_id alloc)
{
	static _Thread_local bool asking;
	_CRT_ALLOC_HOOK hook = alloc_hook;

	if (!hook || asking)
		return true;

	const struct fp_module *caller = fp_module_get(fp_stack_caller(alloc));
	int use = caller && (caller->runtime || caller->loader) ? _CRT_BLOCK : _NORMAL_BLOCK;
	int saved = errno;

	asking = true;
	bool allowed = hook(operation, block, size, use, (long)request, NULL, 0);
	asking = false;
	errno = saved;
	return allowed;
}

static bool vet(void *replaces, size_t size, uint64_t request, fp_stack_id stack)
{
	return ask(replaces ? _HOOK_REALLOC : _HOOK_ALLOC, replaces, size, request, stack);
}

static void tell_of_free(const struct fp_block *block, size_t kept, fp_stack_id stack)
{
	(void)stack;
	if (!kept)
		ask(_HOOK_FREE, (void *)block->data, block->size, block->record->request,
		    block->record->alloc_stack);
}

_CRT_ALLOC_HOOK fp_crt_set_alloc_hook(_CRT_ALLOC_HOOK hook)
{
	static atomic_bool watching;

	if (hook && !atomic_exchange(&watching, true)) {
		fp_heap_observe_frees(tell_of_free);
		fp_failure_vet_requests(vet);
	}
	return atomic_exchange(&alloc_hook, hook);
}

_CRT_ALLOC_HOOK fp_crt_alloc_hook(void)
{
	return alloc_hook;
}
