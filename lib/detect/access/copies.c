/* copies.c - let bytes stay unset when translated code copies them to another block.
 *
 * A store's check marks its bytes as set, without calling out. So when a load of unset bytes is
 * seen to lead to a store, the destination is painted with both bits first, which live data
 * otherwise never has. Whichever access meets that calls out; if it is the expected store, its
 * bytes end up unset.
 */
#include "lib/detect/access/judge.h"

#include "lib/pages/shadow.h"

#define AWAITING_COPY FP_SHADE_REPORTED

/* A structure's words are often all loaded before the first is stored. */
enum { EXPECTED = 8 };

static _Thread_local size_t expectations;
static _Thread_local struct expected {
	uintptr_t pc;
	uintptr_t inverted_address; /* a plain pointer would hide the block from the leak scan */
	uint32_t unset;
} expected[EXPECTED];

/* In a pool, bytes may be forbidden within a live block. */
static struct fp_range within_plain_block(struct fp_range bytes)
{
	struct fp_block block;

	if (!fp_live_block_at(bytes.start, &block) || block.record->pool)
		return (struct fp_range){ 0 };
	return (struct fp_range){ bytes.start, FP_MIN(bytes.end, block.data + block.size) };
}

static void paint(uintptr_t address, uint32_t bytes, enum fp_shade from, enum fp_shade to)
{
	for (; bytes; bytes &= bytes - 1) {
		uintptr_t at = address + (unsigned)__builtin_ctz(bytes);

		fp_shadow_repaint(within_plain_block((struct fp_range){ at, at + 1 }), from, to);
	}
}

bool fp_copies_expect(const struct fp_decision *decision)
{
	bool any = false;

	for (size_t i = 0; i < decision->copy_count; i++) {
		const struct fp_unset_copy *copy = &decision->copies[i];

		if (!fp_span_at(copy->address))
			continue;
		expected[expectations++ % EXPECTED] =
			(struct expected){ copy->pc, ~copy->address, copy->unset };
		paint(copy->address, copy->unset, FP_SHADE_SET, AWAITING_COPY);
		paint(copy->address, copy->unset, FP_SHADE_UNSET, AWAITING_COPY);
		any = true;
	}
	return any;
}

void fp_copies_before(struct fp_range bytes)
{
	if (fp_shadow_find(bytes, FP_SHADE_FORBIDDEN) != bytes.end)
		fp_shadow_repaint(within_plain_block(bytes), AWAITING_COPY, FP_SHADE_UNSET);
}

void fp_copies_after_store(uintptr_t pc, uintptr_t address)
{
	for (size_t i = 0; i < EXPECTED; i++) {
		if (expected[i].pc == pc && expected[i].inverted_address == ~address) {
			paint(address, expected[i].unset, FP_SHADE_SET, FP_SHADE_UNSET);
			expected[i].pc = 0;
		}
	}
}
