#include "lib/heap/shading.h"

#include "lib/heap/layout.h"
#include "lib/pages/arena.h"

/* Past this many bytes, what realloc carries over becomes set: copying the shadow is slow. */
#define LONGEST_CARRIED (4 * FP_MIB)

static struct fp_range from(uintptr_t start, size_t size)
{
	return (struct fp_range){ start, start + size };
}

static void forbid(const struct fp_span *span, uintptr_t start, size_t size)
{
	fp_shadow_paint(from(start, FP_MIN(size, span->guarded ? FP_FILLED : FP_LONGEST_FORBIDDEN)),
			FP_SHADE_FORBIDDEN);
}

void fp_shading_carry_over(const struct fp_block *block, uintptr_t source, size_t kept)
{
	fp_shadow_paint(from(block->data, kept), FP_SHADE_SET);
	fp_shadow_copy(from(block->data, FP_MIN(kept, LONGEST_CARRIED)), source);
}

void fp_shading_allocated(const struct fp_block *block, size_t kept, bool zeroed)
{
	uintptr_t end = block->data + block->size;
	struct fp_range filled =
		from(block->data + kept, zeroed ? 0 : FP_MIN(block->size - kept, FP_FILLED));

	fp_shadow_paint(filled, fp_shade_of_new);
	fp_shadow_paint((struct fp_range){ filled.end, end }, FP_SHADE_SET);
	if (!zeroed)
		fp_shadow_paint(fp_block_filled_tail(block, kept), fp_shade_of_new);
}

void fp_shading_surround(const struct fp_block *block)
{
	struct fp_range own = block->span->kind == FP_SPAN_SLAB
				      ? fp_block_extent(block)
				      : fp_run_whole(fp_run_of(block->span));
	uintptr_t end = block->data + block->size;
	size_t before = FP_MIN(block->data - own.start, FP_FILLED);

	forbid(block->span, block->data - before, before);
	forbid(block->span, end, FP_MIN(own.end - end, FP_FILLED));
}

void fp_shading_resized(const struct fp_block *block, size_t old_size)
{
	uintptr_t end = block->data + block->size;
	uintptr_t old_end = block->data + old_size;

	if (end < old_end) {
		forbid(block->span, end, old_end - end);
	} else if (block->span->kind == FP_SPAN_SINGLE) {
		uintptr_t limit = fp_run_of(block->span)->end;

		fp_shadow_paint((struct fp_range){ FP_MAX(end, old_end + FP_FILLED),
						   FP_MIN(end + FP_FILLED, limit) },
				FP_SHADE_FORBIDDEN);
	}
}

void fp_shading_freed(const struct fp_block *block)
{
	forbid(block->span, block->data, block->size);
	/* A guarded block is about to be closed, and may stay so for long: the rest of it needs no
	 * shadow. In any other, the freed fill has covered what reported writes left in the fences.
	 */
	if (block->span->guarded)
		fp_shadow_release(
			(struct fp_range){ block->data + FP_FILLED, block->data + block->size });
	else
		fp_shading_surround(block);
}

static void paint_span(struct fp_span *span, void *unused)
{
	(void)unused;
	if (span->kind == FP_SPAN_SLAB)
		fp_shadow_paint(fp_run_whole(fp_run_of(span)), FP_SHADE_FORBIDDEN);
	for (size_t i = 0; i < span->slots; i++) {
		struct fp_block block = fp_span_block(span, i);

		if (span->kind == FP_SPAN_SINGLE)
			fp_shading_surround(&block);
		if (block.record->state == FP_STATE_LIVE || block.record->state == FP_STATE_BUSY)
			fp_shading_allocated(&block, 0, true);
		else if (span->kind == FP_SPAN_SINGLE)
			fp_shading_freed(&block);
	}
}

bool fp_shading_start(bool tracks_unset)
{
	if (fp_shadow_on || !fp_shadow_map())
		return fp_shadow_on;
	fp_arena_lock();
	fp_shade_of_new = tracks_unset ? FP_SHADE_UNSET : FP_SHADE_SET;
	fp_shadow_on = true;
	fp_arena_forbid_free_runs();
	fp_span_each(paint_span, NULL);
	fp_arena_unlock();
	return true;
}
