/* heap.h - allocate and free checked blocks.
 *
 * Every call works from any thread and before any constructor has run. Errors of the program's
 * become findings, and leave the heap intact.
 */
#ifndef FP_HEAP_H
#define FP_HEAP_H

#include "lib/arch/x86_64/caller.h"
#include "lib/finding/kind.h"

/* Who allocates, and so who must free. */
enum fp_family { FP_FAMILY_MALLOC, FP_FAMILY_NEW, FP_FAMILY_NEW_ARRAY };

#define FP_MIN_ALIGN ((size_t)16)
#define FP_UNSTATED SIZE_MAX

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

/* From now on any family may release any other's blocks: a module binds operators that we cannot
 * see, and which forward to ours. */
void fp_misuse_merge_families(void);

/* Reports a size or an alignment that the allocator refuses. */
void fp_misuse_bad_argument(const char *message, const struct fp_caller *caller);

/* If the embedder defines it, this is called as each thread first uses the heap. */
void fp_heap_thread_starts(void) __attribute__((weak));

/* Bracket fork and the stopping of threads: they take every lock of the heap. */
void fp_heap_lock(void);
void fp_heap_unlock(void);
/* In a forked child, once everything is unlocked: earlier blocks are now the parent's affair. */
void fp_heap_forked(void);

/* Gives up quarantines and spare mappings, so that the program can have wanted more bytes within
 * its limits. False if that cannot help. */
bool fp_heap_release_memory(size_t wanted);

/* Leaves all further blocks to the allocator that we displace: this process is not checked. */
void fp_malloc_disable(void);

#endif
