/* fencepost.h - talk to the fencepost heap debugger from inside the program. See fencepost(3).
 *
 * There is nothing to link. When the program does not run under fencepost, every call is harmless
 * and returns 0. The calls are thread-safe, preserve errno, and are not for signal handlers.
 * Names that end in an underscore are private.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef FENCEPOST_H
#define FENCEPOST_H

#include <errno.h>
#include <malloc.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A point in the allocation history. 0 is the start of the program. */
typedef size_t fencepost_mark_t;
typedef struct fencepost_pool *fencepost_pool_t;

enum fencepost_block_type {
	FENCEPOST_BLOCK_FREE, /* freed, and held back to expose late use */
	FENCEPOST_BLOCK_NORMAL,
	FENCEPOST_BLOCK_RUNTIME, /* _CRT_BLOCK of <fencepost/crtdbg.h> */
	FENCEPOST_BLOCK_IGNORE,
	FENCEPOST_BLOCK_CLIENT,
	FENCEPOST_BLOCK_TYPES
};

#define FENCEPOST_MAX_CLASSES 128

struct fencepost_type_stats {
	size_t live_blocks, live_bytes;
};

struct fencepost_class_stats {
	size_t largest; /* the largest request of this size class */
	size_t live_blocks, live_bytes;
	size_t total_blocks;
	size_t free_bytes;
	size_t heap_bytes, peak_heap_bytes;
};

/* Live, peak and total bytes are bytes asked for, without headers and fences. */
typedef struct fencepost_stats {
	size_t live_blocks, live_bytes;
	size_t peak_bytes;
	size_t total_blocks, total_bytes;
	size_t guarded_blocks; /* of total_blocks */
	size_t heap_bytes;     /* memory that the heap holds */
	size_t free_bytes;     /* the part of it that no live block takes */
	size_t largest_free;
	double fragmentation; /* 1 - largest_free / free_bytes */
	struct fencepost_type_stats types[FENCEPOST_BLOCK_TYPES];
	size_t class_count;
	struct fencepost_class_stats classes[FENCEPOST_MAX_CLASSES];
} fencepost_stats_t;

/* The binary interface. Nothing above or in these two structures ever changes: a later release
 * adds tables under new numbers, and goes on serving the old ones. */

struct fencepost_link_ {
	const void *table;
	/* Of the function in this header that the program called. Stacks start at its caller. */
	const void *frame;
};

#define FENCEPOST_CALLS_ 0x46500001
struct fencepost_calls_ {
	fencepost_mark_t (*mark)(void);
	size_t (*leaks_since)(const struct fencepost_link_ *, fencepost_mark_t);
	size_t (*live_since)(const struct fencepost_link_ *, fencepost_mark_t);
	size_t (*release)(const struct fencepost_link_ *, fencepost_mark_t);
	void (*free_sized)(const struct fencepost_link_ *, void *, size_t);
	size_t (*check)(const struct fencepost_link_ *);
	int (*stats)(struct fencepost_stats *);
	int (*describe)(const void *);
	int (*ignore)(const void *);
	int (*ignore_begin)(void);
	int (*ignore_end)(void);
	int (*fail_after)(size_t);
	fencepost_pool_t (*pool_create)(const char *);
	int (*pool_alloc)(const struct fencepost_link_ *, fencepost_pool_t, const void *, size_t);
	int (*pool_free)(const struct fencepost_link_ *, fencepost_pool_t, const void *);
	size_t (*pool_destroy)(const struct fencepost_link_ *, fencepost_pool_t);
};

#ifdef __cplusplus
#define FENCEPOST_CAST_(type, pointer) static_cast<type>(pointer)
#else
#define FENCEPOST_CAST_(type, pointer) ((type)(pointer))
#endif

#if defined __cplusplus && __cplusplus >= 201103L
#define FENCEPOST_NULL_ nullptr
#else
#define FENCEPOST_NULL_ NULL
#endif

/* Each call has a frame of its own, which keeps copies of pointers out of the caller's. Without
 * optimisation, "inline" inlines nothing and only leaves out the unused ones. */
#ifdef __OPTIMIZE__
#define FENCEPOST_CALL_ static __attribute__((__noinline__, __unused__))
#else
#define FENCEPOST_CALL_ static __inline__ __attribute__((__unused__))
#endif
#define FENCEPOST_INLINE_ static __inline__ __attribute__((__always_inline__, __unused__))

/* Tells GCC that the bytes behind an argument are not read, and so need not be set. */
#if __GNUC__ >= 11 && !defined __clang__
#define FENCEPOST_UNREAD_(argument) __attribute__((__access__(__none__, argument)))
#else
#define FENCEPOST_UNREAD_(argument)
#endif

/* glibc's malloc_info() refuses any option but 0 and does nothing else; fencepost's answers with a
 * table. Unlike a weak symbol this works with every linker and without PIE, and unlike dlsym() it
 * neither allocates nor locks. */
FENCEPOST_INLINE_ const void *fencepost_connect_(struct fencepost_link_ *via, int table)
{
	int saved = errno;
	void *answer = via;

	via->table = FENCEPOST_NULL_;
	via->frame = __builtin_frame_address(0);
	malloc_info(table, FENCEPOST_CAST_(FILE *, answer));
	errno = saved;
	return via->table;
}

FENCEPOST_INLINE_ const struct fencepost_calls_ *fencepost_find_(struct fencepost_link_ *via)
{
	return FENCEPOST_CAST_(const struct fencepost_calls_ *,
			       fencepost_connect_(via, FENCEPOST_CALLS_));
}

/* The calls */

/* Is the checking heap in use? */
FENCEPOST_CALL_ int fencepost_active(void)
{
	struct fencepost_link_ via_;

	return fencepost_find_(&via_) ? 1 : 0;
}

/* The present point in the allocation history of all threads. Marks nest, and need no clean-up. */
FENCEPOST_CALL_ fencepost_mark_t fencepost_mark(void)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->mark() : 0;
}

/* Scans now. Reports and counts the unreachable blocks that were allocated since the mark. */
FENCEPOST_CALL_ size_t fencepost_leaks_since(fencepost_mark_t mark_)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	/* Saves the caller's registers next to the frame address, where the scan starts. */
	__builtin_unwind_init();
	return calls_ ? calls_->leaks_since(&via_, mark_) : 0;
}

/* Lists and counts every block allocated since the mark and not yet freed. Fails no run. */
FENCEPOST_CALL_ size_t fencepost_live_since(fencepost_mark_t mark_)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->live_since(&via_, mark_) : 0;
}

/* Frees and counts what this thread allocated since the mark, except the runtime's own blocks and
 * ignored ones. Runs no destructors. */
FENCEPOST_CALL_ size_t fencepost_release(fencepost_mark_t mark_)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->release(&via_, mark_) : 0;
}

/* As free(), with or without fencepost, but the size must be the one that was asked for. */
FENCEPOST_CALL_ void fencepost_free_sized(void *block_, size_t size_)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	if (calls_)
		calls_->free_sized(&via_, block_, size_);
	else
		free(block_);
}

/* Verifies every header, fence and freed fill. Reports, mends and counts the damaged blocks. */
FENCEPOST_CALL_ size_t fencepost_check(void)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->check(&via_) : 0;
}

/* As with stat(), the function and its structure share a name. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
/* Fills in the figures and returns 1; without fencepost they are all 0. */
FENCEPOST_CALL_ int fencepost_stats(struct fencepost_stats *stats_)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	if (!stats_)
		return 0;
	memset(stats_, 0, sizeof(*stats_));
	return calls_ ? calls_->stats(stats_) : 0;
}
#pragma GCC diagnostic pop

/* Says on standard error what an address is. Returns 1 if it belongs to a live or freed block. */
FENCEPOST_CALL_ FENCEPOST_UNREAD_(1) int fencepost_describe(const void *address_)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->describe(address_) : 0;
}

/* Neither this block nor what it points to is a leak. Returns 1 if it is a live block. */
FENCEPOST_CALL_ FENCEPOST_UNREAD_(1) int fencepost_ignore(const void *block_)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->ignore(block_) : 0;
}

/* Ignores what this thread allocates until the matching fencepost_ignore_end(). Pairs nest. */
FENCEPOST_CALL_ int fencepost_ignore_begin(void)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->ignore_begin() : 0;
}

FENCEPOST_CALL_ int fencepost_ignore_end(void)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->ignore_end() : 0;
}

/* Lets this thread's next count allocations succeed, and fails one. (size_t)-1 calls that off. */
FENCEPOST_CALL_ int fencepost_fail_after(size_t count_)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->fail_after(count_) : 0;
}

/* Announces an allocator of the program's own. The name, which may be NULL, is copied. */
FENCEPOST_CALL_ fencepost_pool_t fencepost_pool_create(const char *name_)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->pool_create(name_) : FENCEPOST_NULL_;
}

/* Announces that the pool hands out this object, which may lie in any kind of memory. */
FENCEPOST_CALL_ FENCEPOST_UNREAD_(2) int fencepost_pool_alloc(fencepost_pool_t pool_,
							      const void *object_, size_t size_)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->pool_alloc(&via_, pool_, object_, size_) : 0;
}

/* Announces that the pool takes this object back. */
FENCEPOST_CALL_ FENCEPOST_UNREAD_(2) int fencepost_pool_free(fencepost_pool_t pool_,
							     const void *object_)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->pool_free(&via_, pool_, object_) : 0;
}

/* Announces the end of the pool and of all its objects. Returns how many were still out. */
FENCEPOST_CALL_ size_t fencepost_pool_destroy(fencepost_pool_t pool_)
{
	struct fencepost_link_ via_;
	const struct fencepost_calls_ *calls_ = fencepost_find_(&via_);

	return calls_ ? calls_->pool_destroy(&via_, pool_) : 0;
}

#ifdef __cplusplus
}
#endif

#endif
