#include "lib/heap/user_protected.h"

#include "lib/arch/x86_64/page.h"
#include "lib/heap/layout.h"
#include "lib/heap/run.h"
#include "lib/pages/shadow.h"

#include <sys/mman.h>

void fp_user_protected_note(const void *pages, size_t size)
{
	uintptr_t address = (uintptr_t)pages;
	struct fp_block block;

	while (address - (uintptr_t)pages < size && fp_block_at(address, &block)) {
		if (block.record->state == FP_STATE_LIVE) {
			/* Judging unset bytes means reading them, which may now fault. */
			if (fp_shadow_on && !block.record->user_protected)
				fp_shadow_repaint(fp_block_data(&block), FP_SHADE_UNSET,
						  FP_SHADE_SET);
			block.record->user_protected = true;
		}
		address = block.span->kind == FP_SPAN_SLAB ? fp_block_extent(&block).end
							   : fp_run_of(block.span)->end;
	}
}

void fp_user_protected_lift(const struct fp_block *block)
{
	/* A page that the slot shares may be executable for a neighbour's sake. */
	uintptr_t slot = fp_block_extent(block).start;
	uintptr_t first = fp_align_up(slot, FP_PAGE);
	uintptr_t end = fp_align_down(slot + block->span->slot_size, FP_PAGE);

	if (first < end)
		mprotect((void *)first, end - first, PROT_READ | PROT_WRITE);
	if (block->span->guarded)
		fp_single_of(fp_run_of(block->span))->guards_open = true;
	fp_block_write_header(block);
	block->record->user_protected = false;
}
