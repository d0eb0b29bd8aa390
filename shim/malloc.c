/* malloc.c - glibc's allocation entry points, each with its own rules for odd arguments. */
#include "shim/shim.h"

#include "lib/arch/x86_64/page.h"
#include "lib/detect/misuse/misuse.h"
#include "lib/leak/leak.h"
#include "lib/malloc/malloc.h"
#include "lib/signal/mask.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>

/* Newer than some of glibc's headers. */
FP_EXPORT void free_sized(void *pointer, size_t size);
FP_EXPORT void free_aligned_sized(void *pointer, size_t align, size_t size);

/* glibc starts threads of its own, which pass none of our other entry points. */
static void thread_started(void)
{
	fp_shim_catch_signals();
	fp_mask_adopt();
}

__attribute__((constructor(104))) static void start(void)
{
	fp_malloc_on_thread_start(thread_started);
}

static void *refuse(int error, const char *message, const struct fp_caller *caller)
{
	fp_misuse_bad_argument(message, caller);
	errno = error;
	return NULL;
}

static bool is_power_of_two(size_t value)
{
	return value && !(value & (value - 1));
}

FP_EXPORT void *malloc(size_t size)
{
	return fp_malloc(size, FP_FAMILY_MALLOC, FP_CALLER());
}

/* glibc starts threads for timers and the like without passing our pthread_create(). But each new
 * thread needs a table for its TLS, which comes from calloc(). */
FP_INLINE void notice_first_thread(void)
{
	static atomic_bool noticed;

	if (FP_UNLIKELY(!__libc_single_threaded && !noticed)) {
		noticed = true;
		fp_leak_thread_created();
	}
}

FP_EXPORT void *calloc(size_t count, size_t size)
{
	notice_first_thread();
	if (__builtin_mul_overflow(count, size, &size))
		return refuse(ENOMEM, "count times size overflows", FP_CALLER());
	return fp_malloc_zeroed(size, FP_CALLER());
}

FP_INLINE void *resize(void *pointer, size_t size, const struct fp_caller *caller)
{
	if (!pointer)
		return fp_malloc(size, FP_FAMILY_MALLOC, caller);
	if (size)
		return fp_realloc(pointer, size, caller);
	fp_misuse_bad_argument("realloc to size 0, which C23 leaves undefined", caller);
	fp_free(pointer, FP_FAMILY_MALLOC, caller);
	return NULL;
}

FP_EXPORT void *realloc(void *pointer, size_t size)
{
	return resize(pointer, size, FP_CALLER());
}

FP_EXPORT void *reallocarray(void *pointer, size_t count, size_t size)
{
	if (__builtin_mul_overflow(count, size, &size))
		return refuse(ENOMEM, "count times size overflows", FP_CALLER());
	/* Through the symbol, as glibc does: the program may have its own realloc. */
	void *(*volatile current)(void *, size_t) = realloc;
	return current(pointer, size);
}

FP_EXPORT void free(void *pointer)
{
	fp_free(pointer, FP_FAMILY_MALLOC, FP_CALLER());
}

void free_sized(void *pointer, size_t size)
{
	fp_free_sized(pointer, size, FP_UNSTATED, FP_FAMILY_MALLOC, FP_CALLER());
}

void free_aligned_sized(void *pointer, size_t align, size_t size)
{
	fp_free_sized(pointer, size, align, FP_FAMILY_MALLOC, FP_CALLER());
}

/* Rounds the alignment up to a power of two. */
static void *alloc_aligned(size_t align, size_t size, const struct fp_caller *caller)
{
	if (align > SIZE_MAX / 2 + 1)
		return refuse(EINVAL, "alignment is too large", caller);
	if (align && !is_power_of_two(align)) {
		fp_misuse_bad_argument("alignment is not a power of two", caller);
		align = (size_t)2 << fp_log2(align);
	}
	return fp_malloc_aligned(size, align, FP_FAMILY_MALLOC, caller);
}

FP_EXPORT void *memalign(size_t align, size_t size)
{
	return alloc_aligned(align, size, FP_CALLER());
}

FP_EXPORT void *aligned_alloc(size_t align, size_t size)
{
	if (!is_power_of_two(align) && strverscmp(gnu_get_libc_version(), "2.38") >= 0)
		return refuse(EINVAL, "alignment is not a power of two", FP_CALLER());
	return alloc_aligned(align, size, FP_CALLER());
}

FP_EXPORT int posix_memalign(void **result, size_t align, size_t size)
{
	if (!is_power_of_two(align) || align < sizeof(void *)) {
		fp_misuse_bad_argument("alignment is not a power of two of at least 8",
				       FP_CALLER());
		return EINVAL;
	}

	void *data = fp_malloc_aligned(size, align, FP_FAMILY_MALLOC, FP_CALLER());
	if (!data)
		return ENOMEM;
	*result = data;
	return 0;
}

FP_EXPORT void *valloc(size_t size)
{
	return fp_malloc_aligned(size, FP_PAGE, FP_FAMILY_MALLOC, FP_CALLER());
}

FP_EXPORT void *pvalloc(size_t size)
{
	size = size > PTRDIFF_MAX ? size : fp_align_up(size, FP_PAGE);
	return fp_malloc_aligned(size, FP_PAGE, FP_FAMILY_MALLOC, FP_CALLER());
}

FP_EXPORT size_t malloc_usable_size(void *pointer)
{
	return fp_malloc_size_of(pointer);
}

/* In assembly, since an alias in C would have to repeat each declaration's attributes. */
#define ALIAS(alias, name) __asm__(".globl " #alias "\n.set " #alias ", " #name);
/* A program's own wrappers use these names to get past themselves. */
#define ALSO_AS_LIBC(name) ALIAS(__libc_##name, name)

ALIAS(cfree, free)
ALSO_AS_LIBC(malloc)
ALSO_AS_LIBC(calloc)
ALSO_AS_LIBC(realloc)
ALSO_AS_LIBC(free)
ALSO_AS_LIBC(memalign)
ALSO_AS_LIBC(valloc)
ALSO_AS_LIBC(pvalloc)
