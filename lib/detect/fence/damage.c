#include "lib/detect/fence/damage.h"

#include "lib/arch/x86_64/order.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/detect/describe.h"
#include "lib/detect/focus_id.h"
#include "lib/heap/run.h"
#include "lib/heap/tiny.h"
#include "lib/pages/arena.h"
#include "lib/pages/shadow.h"

/* A write that comes this close to a slot's edge is taken to cross it: a byte may happen to be
 * written with the value that it had. */
#define EDGE sizeof(uint64_t)

/* Of a freed slot, front is all there is. */
struct inspection {
	struct fp_block block;
	struct fp_range extent, front, rear;
	bool live;
	bool marred; /* by any write, whether or not front and rear leave it out */
};

static bool is_readable(struct fp_range extent)
{
	uintptr_t word;

	return fp_peek(extent.start, &word) && fp_peek(extent.end - sizeof(word), &word);
}

static bool is_news(const struct fp_block *block, uintptr_t address)
{
	return *(const uint8_t *)address != fp_block_expected_byte(block, address) &&
	       fp_shadow_at(address) != FP_SHADE_REPORTED;
}

/* Leaves out what writes did that were reported as they happened. */
static struct fp_range unreported(const struct fp_block *block, struct fp_range damage)
{
	if (!fp_shadow_on)
		return damage;
	while (damage.start < damage.end && !is_news(block, damage.start))
		damage.start++;
	while (damage.start < damage.end && !is_news(block, damage.end - 1))
		damage.end--;
	return damage.start < damage.end ? damage : (struct fp_range){ 0 };
}

/* A write that went on into the guard page before or after the block has been reported there. */
static bool hit_guard(struct fp_span *span, size_t side)
{
	const struct fp_single *single = span->guarded ? fp_single_of(fp_run_of(span)) : NULL;

	return single && single->opened_guard[side] && single->written_guard[side];
}

static struct inspection inspect(struct fp_span *span, size_t index)
{
	struct fp_block_record before = span->records[index];

	FP_ORDER_LOADS();
	struct fp_block block = fp_span_block(span, index);
	struct inspection none = { .block = block };
	struct inspection found = { block, fp_block_extent(&block),
				    .live = before.state == FP_STATE_LIVE };
	if (before.user_protected ||
	    (!found.live && (before.state != FP_STATE_FREED || span->guarded)))
		return none;
	if (span->kind == FP_SPAN_SINGLE && !is_readable(found.extent))
		return none;

	if (found.live) {
		if (!hit_guard(span, 0))
			found.front = fp_block_front_damage(&block);
		if (!hit_guard(span, 1))
			found.rear = fp_block_rear_damage(&block);
	} else {
		found.front = fp_bytes_unlike(fp_block_freed_extent(&block), FP_FILL_FREED);
	}

	found.marred = found.front.end || found.rear.end;
	found.front = unreported(&block, found.front);
	found.rear = unreported(&block, found.rear);

	/* If another thread has used the slot meanwhile, what we saw means nothing. */
	FP_ORDER_LOADS();
	bool steady =
		block.record->identity == before.identity && block.record->status == before.status;
	return steady ? found : none;
}

static bool is_damaged(const struct inspection *slot)
{
	return slot->front.start || slot->rear.start;
}

static bool is_plainly_intact(const struct fp_span *span, size_t index)
{
	struct fp_block_record record = span->records[index];
	uintptr_t slot = span->first + index * span->slot_size;

	if (record.state == FP_STATE_UNUSED)
		return true;
	if (span->kind != FP_SPAN_SLAB || span->slot_size > FP_TINY_SLOT)
		return false;
	if (record.state == FP_STATE_FREED)
		return fp_tiny_is_freed(slot, span->slot_size);
	return fp_tiny_fits(record, span->slot_size) && fp_tiny_is_intact(slot, record);
}

size_t fp_span_find_damage(struct fp_span *span, size_t index)
{
	for (; index < span->slots; index++) {
		if (FP_UNLIKELY(!is_plainly_intact(span, index)) && inspect(span, index).marred)
			break;
	}
	return index;
}

void fp_damage_mend(const struct fp_block *block)
{
	if (block->record->state == FP_STATE_LIVE)
		fp_block_write_fences(block);
	else if (block->record->state == FP_STATE_FREED && !block->span->guarded)
		fp_bytes_fill(fp_block_freed_extent(block), FP_FILL_FREED);
}

/* The slot that holds address, which may be in the next slab. Without one, nothing is damaged. */
static struct inspection neighbour(const struct inspection *slot, uintptr_t address)
{
	struct fp_span *span = fp_span_at(address);

	if (slot->block.span->kind != FP_SPAN_SLAB || !span || span->kind != FP_SPAN_SLAB)
		return (struct inspection){ 0 };
	return inspect(span, fp_span_index(span, address));
}

static bool is_entered(const struct inspection *slot)
{
	return slot->front.start && slot->front.start < slot->extent.start + EDGE;
}

static bool is_left(const struct inspection *slot)
{
	uintptr_t end = slot->live ? slot->rear.end : slot->front.end;

	return end && end > slot->extent.end - EDGE;
}

/* Mends the slots into which a write ran on from this one, and returns the last of them. */
static struct inspection mend_onwards(struct inspection slot)
{
	while (is_left(&slot)) {
		struct inspection next = neighbour(&slot, slot.extent.end);
		if (!is_entered(&next))
			break;
		fp_damage_mend(&next.block);
		slot = next;
		if (slot.live && slot.rear.start != slot.block.data + slot.block.size)
			break;
	}
	return slot;
}

struct discovery {
	enum fp_detected detected;
	fp_stack_id stack;
};

static void report(const struct fp_block *culprit, struct fp_range bytes, struct discovery found)
{
	char message[FP_MESSAGE_SIZE];
	char focus[FP_FOCUS_SIZE];
	struct fp_finding finding = { .detected = found.detected,
				      .access = FP_ACCESS_WRITE,
				      .access_size = bytes.end - bytes.start,
				      .intact = fp_block_intact_bytes(culprit, bytes),
				      .address = bytes.start,
				      .error = found.stack };

	fp_describe_access(&finding, culprit, message);
	finding.focus = fp_focus_id(focus, culprit, bytes.start);
	fp_record_finding(&finding);
}

/* A write that stands alone in the first word of a slot, or anywhere in a slot that was never used,
 * more likely jumped the fence before it than came from this slot's block. */
static bool jumped_in(const struct inspection *slot)
{
	uintptr_t reach = slot->live ? EDGE : FP_HEADER_SIZE;

	return !slot->block.record->request || slot->front.end <= slot->extent.start + reach;
}

static struct fp_block culprit_of_front(const struct inspection *slot)
{
	struct inspection previous = *slot;

	while (previous.extent.start && jumped_in(slot)) {
		previous = neighbour(&previous, previous.extent.start - 1);
		if (previous.live)
			return previous.block;
		if (previous.block.record && previous.block.record->request)
			break;
	}
	return slot->block;
}

/* slot is where the damage begins, in order of address. */
static size_t report_from(const struct inspection *slot, struct discovery found)
{
	struct inspection last = mend_onwards(*slot);
	bool ran_on = last.block.record != slot->block.record;
	struct fp_range tail = slot->live ? slot->rear : slot->front;
	size_t findings = 0;

	if (slot->live && slot->front.start) {
		struct fp_block culprit = culprit_of_front(slot);
		report(&culprit, slot->front, found);
		findings++;
	}
	if (tail.start) {
		struct fp_block culprit = slot->live ? slot->block : culprit_of_front(slot);

		/* Damage that touches the next block's data but not this one's ran backwards. */
		if (ran_on && last.live && last.front.end == last.block.data && !last.rear.start &&
		    (!slot->live || tail.start != slot->block.data + slot->block.size))
			culprit = last.block;
		if (ran_on)
			tail.end = FP_MAX(last.front.end, last.rear.end);
		report(&culprit, tail, found);
		findings++;
	}
	fp_damage_mend(&slot->block);
	return findings;
}

size_t fp_damage_report(const struct fp_block *block, enum fp_detected detected,
			fp_stack_id found_at)
{
	size_t index = (size_t)(block->record - block->span->records);
	struct inspection slot = inspect(block->span, index);
	struct discovery found = { detected, found_at };
	size_t findings = 0;

	if (!is_damaged(&slot))
		return 0;

	struct inspection origin = slot;
	while (is_entered(&origin)) {
		struct inspection previous = neighbour(&origin, origin.extent.start - 1);
		if (!is_left(&previous))
			break;
		origin = previous;
	}
	if (origin.block.record != block->record) {
		findings = report_from(&origin, found);
		slot = inspect(block->span, index);
	}
	return findings + report_from(&slot, found);
}

bool fp_damage_mend_reported(const struct fp_block *block)
{
	struct inspection slot =
		inspect(block->span, (size_t)(block->record - block->span->records));

	if (!slot.marred || is_damaged(&slot))
		return false;
	fp_damage_mend(&slot.block);
	return true;
}

void fp_damage_check_freed(struct fp_span *span, size_t first, size_t end)
{
	for (size_t i = first; i < end; i++) {
		if (!is_plainly_intact(span, i)) {
			struct fp_block block = fp_span_block(span, i);
			fp_damage_report(&block, FP_DETECTED_SCAN, 0);
		}
	}
}

void fp_damage_check_resize(const struct fp_block *block, size_t size, fp_stack_id found_at)
{
	uintptr_t old_end = block->data + block->size;
	uintptr_t end = FP_MAX(block->data + size, old_end + 1);
	struct fp_range absorbed = { old_end, FP_MIN(end, fp_block_extent(block).end) };

	if (fp_block_front_damage(block).start || fp_bytes_unlike(absorbed, FP_FILL_FENCE).start)
		fp_damage_report(block, FP_DETECTED_FREE, found_at);
}
