#include "lib/control/limit/footprint.h"

#include "lib/arch/x86_64/page.h"
#include "lib/elf/elf.h"
#include "lib/heap/block.h"
#include "lib/os/memory.h"
#include "lib/pages/protect.h"

struct tally {
	size_t native; /* what glibc's heap would need for the live blocks */
	size_t opened; /* their pages in the protected arena */
};

/* The gap up to the next aligned address is the program's affair too. */
static size_t native_size(const struct fp_block *block)
{
	size_t align = FP_MAX((size_t)1 << block->record->align_shift, FP_MIN_ALIGN);

	return FP_MAX(fp_align_up(block->size + sizeof(size_t), align), 2 * FP_MIN_ALIGN);
}

static void count_span(struct fp_span *span, void *context)
{
	struct tally *tally = context;

	for (size_t i = 0; i < span->slots; i++) {
		if (span->records[i].state == FP_STATE_LIVE) {
			struct fp_block block = fp_span_block(span, i);

			tally->native += native_size(&block);
			if (fp_run_of(span)->arena == &fp_protected_arena)
				tally->opened += span->slot_size;
		}
	}
}

static void add_library(fp_range_list *list)
{
	struct fp_ranges set = { list->items, list->count, list->count + 1 };
	struct fp_range library = fp_elf_extent((uintptr_t)add_library);

	fp_ranges_add(&set, (struct fp_range){ library.start, fp_align_up(library.end, FP_PAGE) });
	list->count = set.count;
}

void fp_footprint_list(fp_range_list *list)
{
	size_t count = fp_memory_list(NULL, 0);

	/* Growing the list may add a mapping. */
	do {
		if (!FP_VECTOR_RESERVE(list, count + 1) || !list->items) {
			list->count = 0;
			return;
		}
		list->count = count;
		count = fp_memory_list(list->items, count);
	} while (count != list->count);
	add_library(list);
}

static size_t own_size(void)
{
	fp_range_list list = { 0 };
	size_t size = 0;

	fp_footprint_list(&list);
	for (size_t i = 0; i < list.count; i++)
		size += list.items[i].end - list.items[i].start;
	FP_VECTOR_FREE(&list);
	return size - FP_MIN(size, fp_memory_sparse_size(false));
}

struct fp_footprint fp_footprint_measure(void)
{
	struct tally tally = { 0 };

	fp_arena_lock();
	fp_span_each(count_span, &tally);
	size_t closed = fp_protected_arena.mapped - tally.opened;
	size_t own = own_size();
	fp_arena_unlock();

	size_t mapped = own - FP_MIN(tally.native, own);
	return (struct fp_footprint){ mapped, mapped - FP_MIN(closed, mapped) };
}
