#include "lib/arch/x86_64/page.h"
#include "lib/arch/x86_64/peek.h"
#include "lib/arch/x86_64/registers.h"
#include "lib/leak/scan.h"
#include "lib/os/file.h"
#include "lib/procfs/proc.h"

enum {
	PIECE = 4096,  /* read at a time, so that a large array does not flood the work list */
	IN_FLIGHT = 8, /* pieces being fetched from memory while an earlier one is read */
	HIDDEN_WORDS = 64
};

FP_INLINE void add_work(struct fp_scan_state *scan, struct fp_range range, size_t from)
{
	range.start = fp_align_up(range.start, FP_WORD);
	if (range.start < range.end)
		FP_VECTOR_PUSH(&scan->work,
			       (struct fp_work){ range.start, range.end - range.start, from });
}

/* A pool's objects are read only if they are reached themselves. */
void fp_mark_range(struct fp_scan_state *scan, struct fp_range range, size_t from)
{
	for (size_t i = fp_census_object_from(scan, range.start);
	     i < scan->objects.count && scan->objects.items[i].data < range.end; i++) {
		const struct fp_block *object = &scan->objects.items[i];

		add_work(scan, (struct fp_range){ range.start, object->data }, from);
		range.start = object->data + object->size;
	}
	add_work(scan, range, from);
}

struct reading {
	struct fp_scan_state *scan;
	size_t from;
};

static void add_run(struct fp_range run, void *context)
{
	const struct reading *reading = context;

	fp_mark_range(reading->scan, run, reading->from);
}

FP_INLINE void add_contents(struct fp_scan_state *scan, const struct fp_block *block, size_t from)
{
	struct fp_range range = fp_block_data(block);

	if (FP_LIKELY(block->size < FP_TOUCHED_WORTH_ASKING && !scan->objects.count) ||
	    !block->span)
		add_work(scan, range, from);
	else if (block->size < FP_TOUCHED_WORTH_ASKING)
		fp_mark_range(scan, range, from);
	else
		fp_touched_each(&scan->pages, range, false, add_run,
				&(struct reading){ scan, from });
}

void fp_mark_contents(struct fp_scan_state *scan, const struct fp_block *block, size_t from)
{
	add_contents(scan, block, from);
}

static size_t add_step(struct fp_scan_state *scan, struct fp_block block, uintptr_t pointer,
		       size_t from)
{
	size_t index = scan->steps.count;
	struct fp_trace_step step = { block, pointer, from, index, 0 };

	if (from < index) {
		step.first = scan->steps.items[from].first;
		step.depth = scan->steps.items[from].depth + 1;
	}
	FP_VECTOR_PUSH(&scan->steps, step);
	return index;
}

FP_INLINE void enter(struct fp_scan_state *scan, const struct fp_block *block, enum fp_mark mark,
		     uintptr_t pointer, size_t from)
{
	block->record->mark = mark;
	add_contents(scan, block,
		     FP_UNLIKELY(scan->tracing) ? add_step(scan, *block, pointer, from) : 0);
}

FP_INLINE void reach(struct fp_scan_state *scan, const struct fp_block *block, bool surely,
		     uintptr_t pointer, size_t from)
{
	if (FP_LIKELY(surely)) {
		scan->unreached -= fp_scan_judges(scan, block->record);
		enter(scan, block, FP_MARK_REACHED, pointer, from);
	} else if (block->record->mark == FP_MARK_NONE) {
		block->record->mark = FP_MARK_DOUBTED;
		FP_VECTOR_PUSH(&scan->doubts, (struct fp_doubt){ *block, pointer, from });
	}
}

void fp_mark_block(struct fp_scan_state *scan, const struct fp_block *block, bool surely,
		   enum fp_holder holder)
{
	if (fp_record_in_use(block->record) && block->record->mark != FP_MARK_REACHED)
		reach(scan, block, surely, 0, FP_FROM(holder));
}

FP_INLINE void claim(struct fp_scan_state *scan, const struct fp_block *block, uintptr_t pointer,
		     size_t from)
{
	unsigned mark = block->record->mark;

	if (mark == FP_MARK_HELD || mark == FP_MARK_SEEN) {
		if (!block->record->reported || scan->snapshot) {
			scan->held.bytes += block->size;
			scan->held.blocks++;
		}
		scan->unclaimed--;
		enter(scan, block, FP_MARK_INDIRECT, pointer, from);
	} else if (scan->tracing && block->record == scan->subject && from < scan->steps.count) {
		scan->closing_step = from;
		scan->tracing = false;
	}
}

/* The word at pointer leads to this offset in the slot of block. */
FP_INLINE void follow(struct fp_scan_state *scan, const struct fp_block *block, size_t offset,
		      bool untagged, uintptr_t pointer, size_t from)
{
	struct fp_block_record *record = block->record;
	unsigned mark = record->mark;

	if (mark == FP_MARK_REACHED || !fp_record_in_use(record) || offset > block->size)
		return;
	/* Just past the end is no reference, but for an array of no elements after its cookie. */
	if (offset == block->size && offset &&
	    (offset > FP_MIN_ALIGN || !fp_interior_is_known(block, offset)))
		return;

	switch (scan->wave) {
	case FP_WAVE_REACH:
		reach(scan, block, untagged && (!offset || fp_interior_is_known(block, offset)),
		      pointer, from);
		break;
	case FP_WAVE_POSSIBLE:
		if (mark != FP_MARK_POSSIBLE)
			enter(scan, block, FP_MARK_POSSIBLE, pointer, from);
		break;
	case FP_WAVE_HOLD:
		if (mark == FP_MARK_NONE && pointer - block->data >= block->size &&
		    fp_scan_judges(scan, record)) {
			record->mark = FP_MARK_HELD;
			scan->unclaimed++;
		}
		break;
	case FP_WAVE_SEE:
		if (mark == FP_MARK_HELD)
			enter(scan, block, FP_MARK_SEEN, pointer, from);
		break;
	case FP_WAVE_CLAIM:
		claim(scan, block, pointer, from);
		break;
	}
}

static void follow_value(struct fp_scan_state *scan, const struct fp_block *block, uintptr_t value,
			 uintptr_t pointer, size_t from)
{
	follow(scan, block, (value & FP_ADDRESS_MASK) - block->data, value <= FP_ADDRESS_MASK,
	       pointer, from);
}

static void examine(struct fp_scan_state *scan, uintptr_t value, uintptr_t pointer, size_t from)
{
	struct fp_block block, chunk;

	if (!fp_census_find(scan, value & FP_ADDRESS_MASK, &block))
		return;
	follow_value(scan, &block, value, pointer, from);
	/* A pointer to a pool's object keeps the block that it was cut from too. */
	if (!block.span && fp_block_at(block.data, &chunk))
		follow_value(scan, &chunk, chunk.data, pointer, from);
}

/* The program may have protected the page that holds its only pointer. */
static FP_COLD void read_hidden(struct fp_scan_state *scan, struct fp_range range, size_t from)
{
	uintptr_t words[HIDDEN_WORDS];
	int memory = fp_file_open(FP_PROC "mem", O_RDONLY);

	for (uintptr_t at = range.start; at < range.end; at += sizeof(words)) {
		size_t got = fp_file_read(memory, words, FP_MIN(range.end - at, sizeof(words)), at);
		if (!got)
			break;
		for (size_t i = 0; i < got / FP_WORD; i++)
			examine(scan, words[i], at + i * FP_WORD, from);
	}
	fp_file_close(memory);
}

/* The commonest case: value is the start of an ordinary small block. Only branches depend on the
 * lookup, so the CPU runs on down a list while the records are on their way. */
FP_INLINE bool find_quickly(uintptr_t value, struct fp_block *block)
{
	struct fp_span *span = fp_span_at(value);
	if (!span || span->kind != FP_SPAN_SLAB)
		return false;

	size_t index = fp_span_index(span, value);
	if (index >= span->slots || value - span->first - FP_HEADER_SIZE != index * span->slot_size)
		return false;

	struct fp_block_record *record = &span->records[index];
	*block = (struct fp_block){ value, record->size, record, span };
	return !record->align_shift;
}

FP_INLINE void read_piece(struct fp_scan_state *scan, uintptr_t start, size_t size, size_t from)
{
	const struct fp_range bounds = scan->bounds;

	for (uintptr_t at = start; at + FP_WORD <= start + size; at += FP_WORD) {
		uintptr_t value;

		if (!fp_peek(at, &value)) {
			uintptr_t end = FP_MIN(fp_align_up(at + 1, FP_PAGE), start + size);

			read_hidden(scan, (struct fp_range){ at, end }, from);
			at = end - FP_WORD;
		} else if (fp_range_has(bounds, value & FP_ADDRESS_MASK)) {
			struct fp_block block;

			/* So that the block and its record arrive together. */
			__builtin_prefetch((const void *)value);
			if (FP_LIKELY(!scan->objects.count && find_quickly(value, &block)))
				follow(scan, &block, 0, true, at, from);
			else
				examine(scan, value, at, from);
		}
	}
}

FP_INLINE bool has_work(const struct fp_scan_state *scan)
{
	return scan->work_done != scan->work.count;
}

FP_INLINE struct fp_work take_piece(struct fp_scan_state *scan, bool queue)
{
	struct fp_work *work = &scan->work.items[queue ? scan->work_done : scan->work.count - 1];
	struct fp_work piece = { work->start, FP_MIN(work->size, PIECE), work->from };

	if (FP_UNLIKELY(work->size > PIECE)) {
		work->start += PIECE;
		work->size -= PIECE;
	} else if (queue) {
		scan->work_done++;
	} else {
		scan->work.count--;
	}
	return piece;
}

void fp_mark_drain(struct fp_scan_state *scan)
{
	struct fp_work ring[IN_FLIGHT];
	size_t taken = 0, read = 0;

	/* Once every block is reached there is nothing more to learn. */
	while (scan->unreached && (taken != read || has_work(scan))) {
		struct fp_work piece;

		if (!has_work(scan) || taken - read == IN_FLIGHT) {
			piece = ring[read++ % IN_FLIGHT];
		} else {
			piece = take_piece(scan, scan->tracing);
			/* It waits its turn if there is anything else to do meanwhile. */
			if (taken != read || has_work(scan)) {
				__builtin_prefetch((const void *)piece.start);
				ring[taken++ % IN_FLIGHT] = piece;
				continue;
			}
		}
		read_piece(scan, piece.start, piece.size, piece.from);
	}
	scan->work.count = scan->work_done = 0;
}

void fp_mark_possible(struct fp_scan_state *scan)
{
	scan->wave = FP_WAVE_POSSIBLE;
	for (size_t i = 0; i < scan->doubts.count && scan->unreached; i++) {
		const struct fp_doubt *doubt = &scan->doubts.items[i];

		if (doubt->block.record->mark == FP_MARK_DOUBTED)
			enter(scan, &doubt->block, FP_MARK_POSSIBLE, doubt->pointer, doubt->from);
	}
	fp_mark_drain(scan);
}
