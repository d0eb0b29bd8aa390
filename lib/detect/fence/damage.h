/* damage.h - find bytes that the program should not have written, and whose fault they are. */
#ifndef FP_DETECT_FENCE_DAMAGE_H
#define FP_DETECT_FENCE_DAMAGE_H

#include "lib/finding/kind.h"
#include "lib/heap/block.h"

/* The first slot from index on whose header, fences or freed fill are damaged, or span->slots.
 * Other threads may be using the slots; the caller keeps the span itself in being. */
size_t fp_span_find_damage(struct fp_span *span, size_t index);

/* Reports the damage that reaches into block, if there is any, and mends it. A write that ran
 * through several slots is one finding, about the block where it began. Returns the number of
 * findings. No lock is held. */
size_t fp_damage_report(const struct fp_block *block, enum fp_detected detected,
			fp_stack_id found_at);

/* Mends block if all of its damage was reported as it happened. Returns whether there was any. */
bool fp_damage_mend_reported(const struct fp_block *block);

/* Like fp_damage_report(), for the freed slots [first, end) of a span. */
void fp_damage_check_freed(struct fp_span *span, size_t first, size_t end);
/* The same for the bytes that resizing a live block in place would overwrite. The rest of its fence
 * is checked when it is freed. */
void fp_damage_check_resize(const struct fp_block *block, size_t size, fp_stack_id found_at);

/* Restores the block's header and fences, or its freed fill, without a finding. */
void fp_damage_mend(const struct fp_block *block);

#endif
