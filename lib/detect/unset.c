#include "lib/detect/unset.h"

#include "lib/detect/annotated.h"
#include "lib/detect/describe.h"
#include "lib/translate/translate.h"

#include <errno.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* How far sums are taken to move a number from the fill. */
enum { SUM_REACH = 0x2000, SUMMED_BLOCKS = 64 };
/* Threads that store to the same word of the shadow at once can each undo the other's update, and
 * leave up to RACY_RUN bytes unset. They share such words only in arrays, which are taken to have
 * at least SHARED_ARRAY bytes. */
enum { RACY_RUN = 8, SHARED_ARRAY = 128 };
/* Four bytes of real data equal the fill once in 2^32. A copy counts as their source only for so
 * much of the thread's running time that this is unlikely to happen meanwhile. */
enum { FRESH_NANOSECONDS = 20 * 1000 * 1000 };

/* How many bytes beyond its ends a copy looks for a sign that their run was written unseen. */
enum { CUT_REACH = 8192 };

static bool fill_is_data;
/* Request numbers of blocks in which an unset number was added to. */
static uint64_t summed[SUMMED_BLOCKS];

/* The block is remembered whole, since it may be freed before the copy is compared. */
static _Thread_local struct {
	struct fp_block_record record;
	uintptr_t inverted_data; /* a plain pointer would hide the block from the leak scan */
	size_t block_size, offset;
	uint64_t time;
} last_copy;

static bool is_unset(uintptr_t address)
{
	return fp_shadow_at(address) == FP_SHADE_UNSET;
}

static bool holds_fill(uintptr_t address)
{
	return *(const uint8_t *)address == FP_FILL_NEW;
}

/* Bits that are set for each of the next FP_SHADOW_WORD_BYTES that is not unset. */
static uint64_t others_at(uintptr_t address)
{
	return fp_shadow_load(address, FP_SHADOW_WORD_BYTES) ^ FP_REPEAT(FP_SHADE_UNSET) >> 8;
}

/* Where the unset bytes before address begin, or limit. */
static uintptr_t run_start(uintptr_t address, uintptr_t limit)
{
	for (; address > limit; address -= FP_SHADOW_WORD_BYTES) {
		uint64_t others = others_at(address - FP_SHADOW_WORD_BYTES) << 8;

		if (others)
			return FP_MAX(address - (unsigned)__builtin_clzll(others) / 2, limit);
	}
	return limit;
}

/* Where the unset bytes from address on end, or limit. */
static uintptr_t run_end(uintptr_t address, uintptr_t limit)
{
	for (; address < limit; address += FP_SHADOW_WORD_BYTES) {
		uint64_t others = others_at(address);

		if (others)
			return FP_MIN(address + (unsigned)__builtin_ctzll(others) / 2, limit);
	}
	return limit;
}

struct fp_range fp_unset_widen(struct fp_range range)
{
	return (struct fp_range){ run_start(range.start, FP_PAGE),
				  run_end(range.end, UINTPTR_MAX) };
}

static struct fp_range run_around(uintptr_t address)
{
	return fp_unset_widen((struct fp_range){ address, address });
}

bool fp_unset_is_marked(struct fp_range range)
{
	/* Outside the heap, only annotated objects can be. */
	if (!fp_span_at(range.start))
		range.end = range.start + FP_MIN(range.end - range.start, FP_FILLED);
	return fp_shadow_covers(range.start) && fp_shadow_covers(range.end) &&
	       fp_shadow_find(range, FP_SHADE_UNSET) < range.end;
}

static void make_set(struct fp_range run)
{
	fp_shadow_repaint(run, FP_SHADE_UNSET, FP_SHADE_SET);
}

static uint64_t *summed_place(uint64_t request)
{
	return &summed[request % SUMMED_BLOCKS];
}

void fp_unset_note_sum(uintptr_t address)
{
	struct fp_block block;

	if (fp_block_at(address, &block))
		*summed_place(block.record->request) = block.record->request;
}

/* Are the four bytes at address an unset number that the program has only added to? */
static bool is_unset_sum(uintptr_t address)
{
	struct fp_block block;

	for (size_t i = 0; i < sizeof(uint32_t); i++)
		if (!is_unset(address + i) || (i >= sizeof(uint16_t) && !holds_fill(address + i)))
			return false;
	return *(const fp_unaligned_32 *)address - (uint32_t)FP_UNSET_WORD + SUM_REACH <
		       2 * SUM_REACH &&
	       fp_block_at(address, &block) &&
	       *summed_place(block.record->request) == block.record->request;
}

static bool seems_unwritten(uintptr_t address)
{
	return holds_fill(address) || fp_annotated_is_unchanged(address) ||
	       is_unset_sum(fp_align_down(address, sizeof(uint32_t)));
}

/* Do all bytes of run seem so? If not, all of its whole run becomes set. */
static bool verify(struct fp_range run)
{
	for (uintptr_t at = run.start; at < run.end; at++) {
		while (run.end - at > sizeof(uint64_t) &&
		       *(const fp_unaligned_64 *)at == FP_UNSET_WORD)
			at += sizeof(uint64_t);
		if (!seems_unwritten(at)) {
			make_set(run_around(at));
			return false;
		}
	}
	return true;
}

struct fp_range fp_unset_first_run(struct fp_range range)
{
	for (;; range.start++) {
		range.start = fp_shadow_find(range, FP_SHADE_UNSET);
		if (range.start == range.end)
			return range;

		/* Only what range has of the run is read: the rest may be long. */
		struct fp_range run = { range.start, run_end(range.start, range.end) };
		if (run.start < run.end && verify(run))
			return run;
	}
}

uintptr_t fp_unset_find(struct fp_range range)
{
	return fp_unset_first_run(range).start;
}

static bool can_cut_at(uintptr_t address)
{
	if (!is_unset(address - 1) || !is_unset(address))
		return true;

	struct fp_range reach = { address - CUT_REACH, address + CUT_REACH };
	struct fp_range run = { run_start(address, reach.start), run_end(address, reach.end) };
	return !verify(run) || (run.start > reach.start && run.end < reach.end);
}

bool fp_unset_can_be_cut_out(struct fp_range range)
{
	return can_cut_at(range.start) && can_cut_at(range.end);
}

/* Not the time of day, which a busy machine would make pass. 0 if it cannot be had. */
static uint64_t running_time(void)
{
	struct timespec now = { 0 };
	int saved = errno;

	syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
	errno = saved;
	return (uint64_t)now.tv_sec * 1000 * 1000 * 1000 + (uint64_t)now.tv_nsec;
}

void fp_unset_note_copy(uintptr_t address, size_t size)
{
	struct fp_block block;

	if (size < sizeof(uint32_t) || !fp_block_at(address, &block))
		return;
	last_copy.record = *block.record;
	last_copy.inverted_data = ~block.data;
	last_copy.offset = address - block.data;
	last_copy.block_size = block.size;
	last_copy.time = running_time();
}

void fp_unset_note_fill_as_data(void)
{
	fill_is_data = true;
}

bool fp_unset_fill_is_data(void)
{
	return fill_is_data;
}

/* System code writes unseen to the blocks that it allocates, and a few bytes of that, between
 * stores that we do see, may well equal the fill. The runtime fills buffers of its own, such as a
 * stream's, from their start. */
static bool may_be_chance(struct fp_range run, const struct fp_block *block)
{
	const struct fp_module *owner = fp_module_get(fp_stack_caller(block->record->alloc_stack));

	if (!owner)
		return false;
	return (owner->system && run.end - run.start < sizeof(uint32_t)) ||
	       (owner->runtime && run.start == block->data);
}

/* A decoder's assembly writes whole buffers unseen, and all of a plain picture may equal the fill.
 * Wider values hardly do. */
static bool may_be_plain_data(struct fp_range bytes, struct fp_range run,
			      const struct fp_block *block)
{
	return bytes.end - bytes.start == 1 && run.end - run.start == block->size &&
	       fp_translate_has_native_code();
}

bool fp_unset_report(struct fp_range bytes, enum fp_use use, fp_stack_id error)
{
	struct fp_range run = run_around(bytes.start);
	char message[FP_MESSAGE_SIZE];
	struct fp_block block;

	if (!verify(run))
		return false;

	bool known = fp_block_at(bytes.start, &block);
	bool may_have_raced = !__libc_single_threaded && run.end - run.start < RACY_RUN &&
			      bytes.end - bytes.start < sizeof(uint32_t) &&
			      (!known || block.size >= SHARED_ARRAY);
	struct fp_finding finding = {
		.use = use,
		.uncertain = may_have_raced || (known && (may_be_chance(run, &block) ||
							  may_be_plain_data(bytes, run, &block))),
		.address = bytes.start,
		.access_size = bytes.end - bytes.start,
		.error = error
	};
	fp_describe_unset(&finding, known ? &block : NULL, message);
	fp_record_finding(&finding);
	return true;
}

bool fp_unset_word_is_suspect(void)
{
	return fp_unset_is_tracked() && !fill_is_data && last_copy.block_size;
}

void fp_unset_report_word(size_t size, enum fp_use use, fp_stack_id error)
{
	struct fp_span span = { 0 };
	struct fp_block block = { ~last_copy.inverted_data, last_copy.block_size, &last_copy.record,
				  &span };
	char message[FP_MESSAGE_SIZE];
	struct fp_finding finding = { .use = use,
				      .uncertain =
					      size < sizeof(uint64_t) &&
					      running_time() - last_copy.time > FRESH_NANOSECONDS,
				      .address = block.data + last_copy.offset,
				      .access_size = size,
				      .error = error };

	if (!fp_unset_word_is_suspect())
		return;
	fp_describe_unset(&finding, &block, message);
	fp_record_finding(&finding);
}
