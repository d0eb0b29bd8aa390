/* malloc.h - allocate and free checked blocks.
 *
 * This folder is the course of one call: lib/control/ decides, lib/heap/ carries that out, and
 * lib/detect/ checks what the program passes in. Every call works from any thread and before any
 * constructor has run. Errors of the program's become findings, and leave the heap intact.
 */
#ifndef FP_MALLOC_H
#define FP_MALLOC_H

#include "lib/heap/block.h"

/* These return NULL with errno ENOMEM on failure, and otherwise preserve errno. A size above
 * PTRDIFF_MAX is a bad-argument finding too. */
void *fp_malloc(size_t size, enum fp_family family, const struct fp_caller *caller);
void *fp_malloc_zeroed(size_t size, const struct fp_caller *caller);
/* align is a power of two. */
void *fp_malloc_aligned(size_t size, size_t align, enum fp_family family,
			const struct fp_caller *caller);
/* pointer is not NULL and size is not 0. */
void *fp_realloc(void *pointer, size_t size, const struct fp_caller *caller);

/* These accept NULL and preserve errno. */
void fp_free(void *pointer, enum fp_family family, const struct fp_caller *caller);
/* size is the caller's claim, or FP_UNSTATED. align likewise; 0 claims the default alignment. */
void fp_free_sized(void *pointer, size_t size, size_t align, enum fp_family family,
		   const struct fp_caller *caller);

/* The size of the live block that starts at pointer, or 0. */
size_t fp_malloc_size_of(void *pointer);

/* Calls started in each thread as it first allocates or frees, and at once if this one has. */
void fp_malloc_on_thread_start(void (*started)(void));

/* Leaves all further blocks to the allocator that we displace: this process is not checked. */
void fp_malloc_disable(void);

#endif
