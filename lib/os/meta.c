#include "lib/os/meta.h"

#include "lib/arch/x86_64/page.h"
#include "lib/os/lock.h"
#include "lib/os/memory.h"

#include <string.h>

/* Objects are cut from chunks, and recycled by size. A huge page saves faults but is resident
 * whole, so chunks are huge only once the unused part of one matters little. */
enum { GRAIN = 64, COARSE_GRAIN = 32 * 1024, SMALL_CHUNK = 512 * 1024 };
#define HUGE_CHUNKS_FROM (4 * FP_MIB)

static struct {
	struct fp_lock lock;
	char *next;
	size_t left, mapped;
	void *unused[COARSE_GRAIN / GRAIN + FP_META_LARGEST_CUT / COARSE_GRAIN];
} meta;

static size_t rounded(size_t size)
{
	return fp_align_up(FP_MAX(size, 1), size > COARSE_GRAIN ? COARSE_GRAIN : GRAIN);
}

/* size is rounded. */
static void **list_for(size_t size)
{
	return &meta.unused[size > COARSE_GRAIN ? COARSE_GRAIN / GRAIN + size / COARSE_GRAIN - 1
						: size / GRAIN];
}

static bool add_chunk(size_t size)
{
	char *start = fp_memory_map_dense(size, FP_PAGE);

	if (start) {
		meta.next = start;
		meta.left = size;
		meta.mapped += size;
	}
	return start;
}

static void *cut(size_t size)
{
	if (meta.left < size &&
	    !add_chunk(meta.mapped < HUGE_CHUNKS_FROM ? SMALL_CHUNK : FP_HUGE_PAGE) &&
	    !add_chunk(fp_align_up(size, FP_PAGE)))
		return NULL;
	meta.next += size;
	meta.left -= size;
	return meta.next - size;
}

void *fp_meta_alloc(size_t size)
{
	if (size > FP_META_LARGEST_CUT)
		return fp_memory_map_dense(size, FP_PAGE);

	size = rounded(size);
	fp_lock_acquire(&meta.lock, FP_RANK_META);
	void **recycled = *list_for(size);
	void *object = recycled ? recycled : cut(size);
	if (recycled)
		*list_for(size) = *recycled;
	fp_lock_release(&meta.lock);
	return recycled ? memset(object, 0, size) : object;
}

void fp_meta_free(void *object, size_t size)
{
	if (!object)
		return;
	if (size > FP_META_LARGEST_CUT) {
		fp_memory_unmap(object, size);
		return;
	}

	/* A table that has been outgrown may never be wanted again. */
	if (size >= COARSE_GRAIN)
		fp_memory_discard((struct fp_range){ (uintptr_t)object, (uintptr_t)object + size });

	void **list = list_for(rounded(size));
	fp_lock_acquire(&meta.lock, FP_RANK_META);
	*(void **)object = *list;
	*list = object;
	fp_lock_release(&meta.lock);
}

void fp_meta_lock(void)
{
	fp_lock_acquire(&meta.lock, FP_RANK_META);
	fp_memory_lock();
}

void fp_meta_unlock(void)
{
	fp_memory_unlock();
	fp_lock_release(&meta.lock);
}
