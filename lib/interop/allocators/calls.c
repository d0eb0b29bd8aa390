#include "lib/interop/allocators/calls.h"

#include "lib/api/ignore.h"
#include "lib/api/lock.h"
#include "lib/container/map.h"
#include "lib/cxx/operators.h"
#include "lib/detect/misuse/misuse.h"
#include "lib/interop/allocators/table.h"
#include "lib/malloc/malloc.h"
#include "lib/os/meta.h"
#include "lib/record/session.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum trait { ZEROED = 1, FREES_ON_FAILURE = 2, LIKE_OPERATOR = 4, THROWS = 8 };

/* MALLOCX_LG_ALIGN, MALLOCX_ZERO and MALLOCX_ARENA. */
enum { FLAG_ALIGN_MASK = 0x3F, FLAG_ZERO = 0x40, FLAG_ARENA_SHIFT = 20 };

/* One of mimalloc's. Its blocks are under fp_api_lock(). */
struct heap {
	const struct heap
		*self;	      /* tells it from mimalloc's own, which stand for the backing heap */
	struct fp_map blocks; /* from address to request number, which tells if it is still that */
};

/* The arguments of any of the calls. */
struct call {
	void *block;
	size_t size, align, offset; /* the size is FP_UNSTATED without such an argument */
	bool own_arena;
	struct heap *heap; /* NULL for the backing heap */
	const char *text;
	void *result;
	size_t *new_size, *old_size; /* results too; or NULL */
	unsigned traits;
	const struct fp_caller *caller;
};

static struct heap backing_heap;
static _Thread_local struct heap *default_heap;

static void take_flags(struct call *call, unsigned flags)
{
	call->align = flags & FLAG_ALIGN_MASK ? (size_t)1 << (flags & FLAG_ALIGN_MASK) : 0;
	call->traits |= flags & FLAG_ZERO ? ZEROED : 0;
	call->own_arena = flags >> FLAG_ARENA_SHIFT;
}

static struct call decode(const char *letters, const uintptr_t *arguments, unsigned traits,
			  const struct fp_caller *caller)
{
	struct call call = { .size = FP_UNSTATED, .traits = traits, .caller = caller };
	size_t count = 1;

	for (; *letters; letters++, arguments++) {
		void *pointer = (void *)*arguments;

		if (*letters == 'p')
			call.block = pointer;
		else if (*letters == 's')
			call.size = *arguments;
		else if (*letters == 'n')
			count = *arguments;
		else if (*letters == 'a')
			call.align = *arguments;
		else if (*letters == 'o')
			call.offset = *arguments;
		else if (*letters == 'f')
			take_flags(&call, (unsigned)*arguments);
		else if (*letters == 'h')
			call.heap = pointer && ((struct heap *)pointer)->self == pointer ? pointer
											 : NULL;
		else if (*letters == 't')
			call.text = pointer;
		else if (*letters == 'r')
			call.result = pointer;
		else if (*letters == 'u')
			call.new_size = pointer;
		else if (*letters == 'v')
			call.old_size = pointer;
	}
	if (__builtin_mul_overflow(count, call.size, &call.size))
		call.size = SIZE_MAX;
	/* They all free each other's blocks, and so do the operators that they replace. */
	if (traits & LIKE_OPERATOR)
		fp_misuse_merge_families();
	return call;
}

static void give_up(const char *cause)
{
	fp_session_enter();
	if (!fp_session.unchecked)
		fp_session_give_up(cause);
	fp_session_leave();
}

static uint64_t request_of(uintptr_t data)
{
	struct fp_block block;

	return fp_block_at(data, &block) && block.data == data &&
			       block.record->state == FP_STATE_LIVE
		       ? block.record->request
		       : 0;
}

static void *place(const struct call *call)
{
	size_t old_size = call->block ? fp_malloc_size_of(call->block) : 0;
	char *data;

	if (call->align & (call->align - 1)) {
		fp_misuse_bad_argument("alignment is not a power of two", call->caller);
		errno = EINVAL;
		return NULL;
	}
	if (call->align && call->offset % call->align) {
		give_up("it asks mimalloc for a block that is aligned at an offset");
		errno = ENOMEM;
		return NULL;
	}
	if (call->block && call->size && call->align <= FP_MIN_ALIGN) {
		data = fp_realloc(call->block, call->size, call->caller);
	} else {
		data = call->align ? fp_malloc_aligned(call->size, call->align, FP_FAMILY_MALLOC,
						       call->caller)
				   : fp_malloc(call->size, FP_FAMILY_MALLOC, call->caller);
		if (data && call->block) {
			memcpy(data, call->block, FP_MIN(old_size, call->size));
			fp_free(call->block, FP_FAMILY_MALLOC, call->caller);
		}
	}
	if (data && call->traits & ZEROED && call->size > old_size)
		memset(data + old_size, 0, call->size - old_size);
	return data;
}

static uintptr_t allocate(const struct call *call)
{
	uintptr_t data = (uintptr_t)place(call);

	if (!data && call->traits & FREES_ON_FAILURE)
		fp_free(call->block, FP_FAMILY_MALLOC, call->caller);
	if (!data && call->traits & THROWS)
		fp_cxx_throw_bad_alloc();
	/* An arena may be destroyed whole, through a call that we do not see. */
	if (data && call->own_arena)
		fp_ignore_block(data);
	if (data && call->heap) {
		fp_api_lock();
		fp_map_set(&call->heap->blocks, data, request_of(data));
		fp_api_unlock();
	}
	if (data && call->new_size)
		*call->new_size = call->size;
	return data;
}

static uintptr_t reallocate_at(const struct call *call)
{
	void **pointer = call->result;
	struct call resize = *call;

	if (!pointer)
		return EINVAL;
	resize.block = *pointer;

	void *data = place(&resize);
	if (!data)
		return ENOMEM;
	*pointer = data;
	return 0;
}

static uintptr_t duplicate(const struct call *call)
{
	if (!call->text)
		return 0;

	size_t length = strnlen(call->text, FP_MIN(call->size, PTRDIFF_MAX));
	char *copy = (char *)allocate(
		&(struct call){ .size = length + 1, .heap = call->heap, .caller = call->caller });

	if (copy)
		*(char *)mempcpy(copy, call->text, length) = '\0';
	return (uintptr_t)copy;
}

static uintptr_t resolve(const struct call *call)
{
	char path[PATH_MAX];
	struct call copy = *call;

	copy.text = realpath(call->text, call->result ? call->result : path);
	return call->result ? (uintptr_t)copy.text : duplicate(&copy);
}

static uintptr_t release(const struct call *call)
{
	fp_free_sized(call->block, call->size, FP_UNSTATED, FP_FAMILY_MALLOC, call->caller);
	return 0;
}

/* Also xallocx(), which thus says that the block could not be resized in place. */
static uintptr_t measure(const struct call *call)
{
	return fp_malloc_size_of(call->block);
}

static uintptr_t expand(const struct call *call)
{
	return call->size <= measure(call) ? (uintptr_t)call->block : 0;
}

static uintptr_t round_size(const struct call *call)
{
	return call->size <= PTRDIFF_MAX ? call->size : 0;
}

static uintptr_t owns(const struct call *call)
{
	uint64_t request = request_of((uintptr_t)call->block);

	if (!call->heap)
		return fp_span_at((uintptr_t)call->block) != NULL;
	fp_api_lock();
	uint64_t noted = request ? fp_map_get(&call->heap->blocks, (uintptr_t)call->block) : 0;
	fp_api_unlock();
	return request && noted == request;
}

/* MallocExtension::Ownership. */
static uintptr_t ownership(const struct call *call)
{
	enum { OWNED = 1, NOT_OWNED };

	return owns(call) ? OWNED : NOT_OWNED;
}

static uintptr_t new_heap(const struct call *call)
{
	struct heap *heap = fp_meta_alloc(sizeof(*heap));

	(void)call;
	if (heap)
		heap->self = heap;
	return (uintptr_t)heap;
}

/* malloc() does not note which heap it would have used, and that heap may be destroyed whole. */
static uintptr_t set_default_heap(const struct call *call)
{
	uintptr_t previous = (uintptr_t)(default_heap ? default_heap : &backing_heap);

	if (default_heap)
		fp_ignore_end();
	default_heap = call->heap;
	if (default_heap)
		fp_ignore_begin();
	return previous;
}

static uintptr_t delete_heap(const struct call *call)
{
	if (!call->heap)
		return 0;
	if (call->heap == default_heap)
		set_default_heap(&(struct call){ 0 });
	fp_map_free(&call->heap->blocks);
	fp_meta_free(call->heap, sizeof(*call->heap));
	return 0;
}

static uintptr_t destroy_heap(const struct call *call)
{
	const struct fp_map *blocks = call->heap ? &call->heap->blocks : NULL;

	for (size_t i = 0; blocks && blocks->mask && i <= blocks->mask; i++) {
		uintptr_t data = blocks->slots[i].key;

		if (data && request_of(data) == blocks->slots[i].value)
			fp_free((void *)data, FP_FAMILY_MALLOC, call->caller);
	}
	return delete_heap(call);
}

static uintptr_t do_nothing(const struct call *call)
{
	(void)call;
	return 0;
}

static uintptr_t visit_heap(const struct call *call)
{
	(void)call;
	give_up("it walks one of mimalloc's heaps");
	return false;
}

#define ENTRY(name, operation, letters, traits)                                                   \
	static uintptr_t enter_##name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,         \
				      uintptr_t e, uintptr_t f)                                   \
	{                                                                                         \
		return serve(operation, letters, (const uintptr_t[]){ a, b, c, d, e, f }, traits, \
			     FP_CALLER_NAMED(#name));                                             \
	}
#define ROW(name, operation, letters, traits) \
	{ #name, enter_##name, ((traits)&LIKE_OPERATOR) != 0 },

static FP_NOINLINE uintptr_t serve(uintptr_t (*operation)(const struct call *), const char *letters,
				   const uintptr_t *arguments, unsigned traits,
				   const struct fp_caller *caller)
{
	struct call call = decode(letters, arguments, traits, caller);

	if (call.old_size)
		*call.old_size = fp_malloc_size_of(call.block);
	return operation(&call);
}

FP_EXTENDED_CALLS(ENTRY)

const struct fp_extended_call *fp_extended_call_find(const char *name)
{
	static const struct fp_extended_call calls[] = { FP_EXTENDED_CALLS(ROW) };

	/* An executable may have a million symbols, most of them mangled. */
	if (name[0] == '_' && name[1] == 'Z' && strncmp(name, "_ZN22TC", strlen("_ZN22TC")) != 0)
		return NULL;
	for (size_t i = 0; i < FP_COUNT(calls); i++)
		if (name[0] == calls[i].name[0] && strcmp(name, calls[i].name) == 0)
			return &calls[i];
	return NULL;
}
