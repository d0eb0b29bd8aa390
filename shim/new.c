/* new.c - C++'s operators new and delete.
 *
 * The runtime's operators call one another, so a program that replaces a few changes them all. In
 * such a program each of ours passes the call to the definition that it displaced, and the heap
 * sees what those do: malloc() and free().
 */
#include "shim/shim.h"

#include "lib/cxx/operators.h"
#include "lib/detect/misuse/misuse.h"
#include "lib/malloc/malloc.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef void new_handler(void);

static _Atomic enum { UNDECIDED, OURS, REPLACED } operators;

/* The function that is to do this operator's work in our place, or NULL. */
static FP_NOINLINE void *replacement(enum fp_operator id)
{
	static void *_Atomic displaced[FP_OPERATOR_COUNT];

	if (operators == UNDECIDED)
		operators = fp_cxx_operators_replaced() ? REPLACED : OURS;
	if (operators == REPLACED && !displaced[id])
		displaced[id] = fp_cxx_displaced(id);
	return displaced[id];
}

static new_handler *current_handler(void)
{
	new_handler *(*get)(void) = (new_handler * (*)(void)) fp_cxx_find("_ZSt15get_new_handlerv");

	return get ? get() : NULL;
}

/* align is NULL for the forms that state none. */
FP_INLINE void *attempt(size_t size, const size_t *align, enum fp_family family,
			const struct fp_caller *caller)
{
	if (!align)
		return fp_malloc(size, family, caller);
	if (__builtin_popcountl(*align) == 1)
		return fp_malloc_aligned(size, *align, family, caller);
	fp_misuse_bad_argument("alignment is not a power of two", caller);
	return NULL;
}

static FP_COLD void *retry(size_t size, const size_t *align, enum fp_family family,
			   const struct fp_caller *caller)
{
	void *block = NULL;

	while (!block) {
		new_handler *handler = current_handler();

		if (!handler)
			fp_cxx_throw_bad_alloc();
		handler();
		block = attempt(size, align, family, caller);
	}
	return block;
}

#define OPERATOR(type, symbol, parameters, arguments, ...)                              \
	FP_EXPORT type symbol parameters;                                               \
	type symbol parameters                                                          \
	{                                                                               \
		if (FP_UNLIKELY(operators != OURS)) {                                   \
			__typeof__(symbol) *other =                                     \
				(__typeof__(symbol) *)replacement(FP_OPERATOR##symbol); \
			if (other)                                                      \
				return other arguments;                                 \
		}                                                                       \
		const struct fp_caller *caller = FP_CALLER();                           \
		__VA_ARGS__;                                                            \
	}

#define THROWING(symbol, family, parameters, arguments, align)       \
	OPERATOR(void *, symbol, parameters, arguments,              \
		 void *block = attempt(size, align, family, caller); \
		 return FP_LIKELY(block) ? block : retry(size, align, family, caller))

/* A handler may throw, and C cannot catch. The runtime's form can, around a call to our throwing
 * one. */
#define NOTHROW(symbol, family, parameters, arguments, align)                         \
	OPERATOR(void *, symbol, parameters, arguments,                               \
		 void *block = attempt(size, align, family, caller);                  \
		 if (FP_LIKELY(block) || !current_handler()) return block;            \
		 __typeof__(symbol) *runtimes =                                       \
			 (__typeof__(symbol) *)fp_cxx_displaced(FP_OPERATOR##symbol); \
		 return runtimes ? runtimes arguments : NULL)

#define RELEASE(symbol, family, parameters, arguments, size, align) \
	OPERATOR(void, symbol, parameters, arguments,               \
		 fp_free_sized(block, size, align, family, caller))

#define NEW(symbol, family) THROWING(symbol, family, (size_t size), (size), NULL)
#define NEW_ALIGNED(symbol, family) \
	THROWING(symbol, family, (size_t size, size_t align), (size, align), &align)
#define NEW_NOTHROW(symbol, family) \
	NOTHROW(symbol, family, (size_t size, const void *tag), (size, tag), NULL)
#define NEW_ALIGNED_NOTHROW(symbol, family)                                                       \
	NOTHROW(symbol, family, (size_t size, size_t align, const void *tag), (size, align, tag), \
		&align)
#define DELETE(symbol, family) RELEASE(symbol, family, (void *block), (block), FP_UNSTATED, 0)
#define DELETE_NOTHROW(symbol, family) \
	RELEASE(symbol, family, (void *block, const void *tag), (block, tag), FP_UNSTATED, 0)
#define DELETE_ALIGNED(symbol, family) \
	RELEASE(symbol, family, (void *block, size_t align), (block, align), FP_UNSTATED, align)
#define DELETE_ALIGNED_NOTHROW(symbol, family)                                                     \
	RELEASE(symbol, family, (void *block, size_t align, const void *tag), (block, align, tag), \
		FP_UNSTATED, align)
#define DELETE_SIZED(symbol, family) \
	RELEASE(symbol, family, (void *block, size_t size), (block, size), size, 0)
#define DELETE_SIZED_ALIGNED(symbol, family)                                                    \
	RELEASE(symbol, family, (void *block, size_t size, size_t align), (block, size, align), \
		size, align)

#define DEFINE(symbol, form, family) form(symbol, family)
FP_OPERATORS(DEFINE)
