#include "lib/detect/unset.h"

#include "lib/detect/describe.h"
#include "lib/pages/shadow.h"

#include <errno.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* How far sums are taken to move a number from the fill. */
enum { COUNT_REACH = 0x2000, COUNTED_BLOCKS = 64 };
/* Threads that store to the same word of the shadow at once can each undo the other's update, and
 * leave up to this many bytes unset. They do that in arrays, which are no smaller than the next. */
enum { RACY_RUN = 8, SHARED_ARRAY = 128 };
/* Four bytes of real data equal the fill once in 2^32. A copy counts as their source only for so
 * much of the thread's running time that this is unlikely to happen meanwhile. */
enum { FRESH_NANOSECONDS = 20 * 1000 * 1000 };

typedef uint32_t loose_half __attribute__((aligned(1), may_alias));

static bool fill_is_data;
/* Request numbers of blocks in which an unset number was added to. */
static uint64_t counted[COUNTED_BLOCKS];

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

static bool are_unset(uintptr_t address)
{
	return fp_shadow_load(address, FP_SHADOW_WORD_BYTES) ==
	       FP_SHADOW_REPEAT(FP_SHADE_UNSET) >> 8;
}

static struct fp_range run_around(uintptr_t address)
{
	struct fp_range run = { address, address };

	while (are_unset(run.start - FP_SHADOW_WORD_BYTES))
		run.start -= FP_SHADOW_WORD_BYTES;
	while (is_unset(run.start - 1))
		run.start--;
	while (are_unset(run.end))
		run.end += FP_SHADOW_WORD_BYTES;
	while (is_unset(run.end))
		run.end++;
	return run;
}

static void make_set(struct fp_range run)
{
	fp_shadow_repaint(run, FP_SHADE_UNSET, FP_SHADE_SET);
}

static uint64_t *counted_place(uint64_t request)
{
	return &counted[request % COUNTED_BLOCKS];
}

void fp_unset_note_count(uintptr_t address)
{
	struct fp_block block;

	if (fp_block_at(address, &block))
		*counted_place(block.record->request) = block.record->request;
}

bool fp_unset_is_count(uintptr_t address, size_t size)
{
	struct fp_block block;

	if (size != sizeof(uint32_t) && size != sizeof(uint64_t))
		return false;
	for (size_t i = 0; i < size; i++)
		if (!is_unset(address + i) || (i >= sizeof(uint16_t) && !holds_fill(address + i)))
			return false;
	return *(const loose_half *)address - (uint32_t)FP_UNSET_WORD + COUNT_REACH <
		       2 * COUNT_REACH &&
	       fp_block_at(address, &block) &&
	       *counted_place(block.record->request) == block.record->request;
}

static bool seems_unwritten(uintptr_t address)
{
	return holds_fill(address) ||
	       fp_unset_is_count(fp_align_down(address, sizeof(uint32_t)), sizeof(uint32_t));
}

uintptr_t fp_unset_find(struct fp_range range)
{
	for (;; range.start++) {
		range.start = fp_shadow_find(range, FP_SHADE_UNSET);
		if (range.start == range.end)
			return range.end;
		if (!is_unset(range.start))
			continue;

		/* Only what range has of the run is read: the rest may be long. */
		uintptr_t at = range.start;
		while (at < range.end && is_unset(at) && seems_unwritten(at))
			at++;
		if (at == range.end || !is_unset(at))
			return range.start;
		make_set(run_around(at));
	}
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

bool fp_unset_report(struct fp_range bytes, enum fp_use use, fp_stack_id error)
{
	struct fp_range run = run_around(bytes.start);
	char message[FP_MESSAGE_SIZE];
	struct fp_block block;

	for (uintptr_t at = run.start; at < run.end; at++) {
		if (!seems_unwritten(at)) {
			make_set(run);
			return false;
		}
	}

	bool known = fp_block_at(bytes.start, &block);
	struct fp_finding finding = { .use = use,
				      .uncertain = !__libc_single_threaded &&
						   run.end - run.start < RACY_RUN &&
						   bytes.end - bytes.start < sizeof(uint32_t) &&
						   (!known || block.size >= SHARED_ARRAY),
				      .address = bytes.start,
				      .access_size = bytes.end - bytes.start,
				      .error = error };
	fp_describe_unset(&finding, known ? &block : NULL, message);
	fp_record_finding(&finding);
	return true;
}

bool fp_unset_word_is_suspect(void)
{
	return fp_shade_of_new == FP_SHADE_UNSET && !fill_is_data && last_copy.block_size;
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
