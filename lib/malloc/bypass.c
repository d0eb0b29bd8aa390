#include "lib/malloc/bypass.h"

#include "lib/heap/heap.h"
#include "lib/malloc/malloc.h"

#include <dlfcn.h>
#include <malloc.h>
#include <string.h>

#define FUNCTIONS(X) \
	X(malloc)    \
	X(calloc)    \
	X(memalign)  \
	X(realloc)   \
	X(free)      \
	X(malloc_usable_size)
#define MEMBER(name) __typeof__(name) *(name);
#define LOOK_UP(name) next.name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);

static struct {
	FUNCTIONS(MEMBER)
} next;

void fp_malloc_disable(void)
{
	FUNCTIONS(LOOK_UP)
	fp_request_close_fast_paths();
	fp_heap_disabled = true;
}

void *fp_bypass_alloc(const struct fp_request *request)
{
	if (request->align)
		return next.memalign(request->align, request->size);
	return request->zeroed ? next.calloc(request->size, 1) : next.malloc(request->size);
}

void *fp_bypass_realloc(void *pointer, size_t size)
{
	struct fp_block old;

	if (!fp_block_at((uintptr_t)pointer, &old))
		return next.realloc(pointer, size);

	void *data = next.malloc(size);
	return data ? memcpy(data, pointer, FP_MIN(size, old.size)) : NULL;
}

void fp_bypass_free(void *pointer)
{
	if (!fp_span_at((uintptr_t)pointer))
		next.free(pointer);
}

size_t fp_malloc_size_of(void *pointer)
{
	struct fp_block block;

	if (!fp_block_at((uintptr_t)pointer, &block))
		return fp_heap_disabled ? next.malloc_usable_size(pointer) : 0;
	return block.data == (uintptr_t)pointer && block.record->state == FP_STATE_LIVE ? block.size
											: 0;
}
