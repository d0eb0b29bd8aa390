#include "lib/pages/shadow.h"

#include "lib/os/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>

/* From this size on, the kernel clears the shadow, so that a sparse block's stays sparse. */
#define DISCARDED_FROM (512 * FP_KIB)

bool fp_shadow_on;
enum fp_shade fp_shade_of_new;

static bool has_gap;

bool fp_shadow_map(void)
{
	/* A word that starts in the last byte is read whole. */
	const uintptr_t end = FP_SHADOW_END + FP_PAGE;

	if (fp_memory_reserve(FP_SHADOW_START, end - FP_SHADOW_START))
		return true;
	has_gap = fp_memory_reserve(FP_SHADOW_START, FP_SHADOW_GAP_START - FP_SHADOW_START) &&
		  fp_memory_reserve(FP_SHADOW_GAP_END, end - FP_SHADOW_GAP_END);
	return has_gap;
}

bool fp_shadow_covers(uintptr_t address)
{
	uintptr_t shadow = (uintptr_t)fp_shadow_of(address);

	return address >> FP_ADDRESS_BITS == 0 &&
	       !(has_gap && shadow >= FP_SHADOW_GAP_START && shadow < FP_SHADOW_GAP_END);
}

/* Writes only what changes, so that the shadow of memory that is not ours stays untouched. */
static void put(uintptr_t granule, uint8_t bits, unsigned shade)
{
	uint8_t *shadow = fp_shadow_of(granule);
	uint8_t changed = (*shadow ^ shade) & bits;

	if (changed)
		*shadow ^= changed;
}

bool fp_shadow_release(struct fp_range range)
{
	return fp_memory_discard(
		(struct fp_range){ (uintptr_t)fp_shadow_of(fp_align_up(range.start, FP_GRANULE)),
				   (uintptr_t)fp_shadow_of(range.end) });
}

static void discard(struct fp_range granules)
{
	uint8_t *start = fp_shadow_of(granules.start), *end = fp_shadow_of(granules.end);
	uint8_t *first = (uint8_t *)fp_align_up((uintptr_t)start, FP_PAGE);
	uint8_t *last = (uint8_t *)fp_align_down((uintptr_t)end, FP_PAGE);

	if (!fp_shadow_release(granules))
		first = last;
	memset(start, 0, (size_t)(first - start));
	memset(last, 0, (size_t)(end - last));
}

void fp_shadow_paint(struct fp_range range, enum fp_shade shade)
{
	uintptr_t first = fp_align_up(range.start, FP_GRANULE);
	uintptr_t last = fp_align_down(range.end, FP_GRANULE);

	if (range.start >= range.end)
		return;
	if (first > range.start)
		put(first - FP_GRANULE, fp_shadow_bits(range, first - FP_GRANULE), shade);
	if (last < range.end && last >= first)
		put(last, fp_shadow_bits(range, last), shade);
	if (first >= last)
		return;

	size_t size = (last - first) / FP_GRANULE;
	if (shade == FP_SHADE_SET && size >= DISCARDED_FROM)
		discard((struct fp_range){ first, last });
	else
		memset(fp_shadow_of(first), (int)shade, size);
}

void fp_shadow_forbid_fresh(struct fp_range pages)
{
	void *start = (void *)fp_align_down((uintptr_t)fp_shadow_of(pages.start), FP_PAGE);
	size_t size = (size_t)(fp_shadow_of(pages.end) - (uint8_t *)start);
	int saved = errno;

	madvise(start, size,
		(pages.start | pages.end) % FP_SHADOW_HUGE ? MADV_POPULATE_WRITE : MADV_HUGEPAGE);
	errno = saved;
	fp_shadow_paint(pages, FP_SHADE_FORBIDDEN);
}

/* Both bits of each byte that has the shade. */
static uint64_t bytes_with(uint64_t word, enum fp_shade shade)
{
	uint64_t different = word ^ FP_REPEAT(shade);

	return (~(different | different >> 1) & FP_REPEAT(FP_SHADE_FORBIDDEN)) * 3;
}

/* Writes no byte of the shadow but those that change: another thread may be painting the next. */
static void flip(uint8_t *shadow, uint64_t changed)
{
	for (; changed; changed >>= 8, shadow++)
		if ((uint8_t)changed)
			*shadow ^= (uint8_t)changed;
}

enum { WORD_SPAN = sizeof(fp_shadow_word) * FP_GRANULE };

uintptr_t fp_shadow_skip(struct fp_range range, enum fp_shade shade)
{
	typedef uint64_t pair __attribute__((vector_size(16), aligned(1), may_alias));
	enum { STRETCH = 4 * sizeof(pair) * FP_GRANULE };
	uintptr_t at = fp_align_down(range.start, FP_GRANULE);

	for (; at + STRETCH <= range.end; at += STRETCH) {
		const pair *shadow = (const pair *)fp_shadow_of(at);
		pair any = shadow[0] | shadow[1] | shadow[2] | shadow[3];

		if ((any[0] | any[1]) & FP_REPEAT(shade))
			break;
	}
	return FP_MAX(at, range.start);
}

void fp_shadow_repaint(struct fp_range range, enum fp_shade from, enum fp_shade to)
{
	uintptr_t at = fp_align_down(range.start, FP_GRANULE);
	uint64_t within = UINT64_MAX << 2 * (range.start - at);

	for (; at < range.end; at += WORD_SPAN, within = UINT64_MAX) {
		fp_shadow_word *word = (fp_shadow_word *)fp_shadow_of(at);

		if (range.end - at < WORD_SPAN)
			within &= (UINT64_C(1) << 2 * (range.end - at)) - 1;

		uint64_t changed = bytes_with(*word, from) & FP_REPEAT(from ^ to) & within;
		if (changed && (within == UINT64_MAX || __libc_single_threaded))
			*word ^= changed;
		else
			flip(fp_shadow_of(at), changed);
	}
}

/* range has at most FP_SHADOW_WORD_BYTES. */
static void copy_word(struct fp_range range, uintptr_t source)
{
	size_t size = range.end - range.start;
	uint64_t wanted = bytes_with(fp_shadow_load(source, size), FP_SHADE_UNSET);
	uint64_t found = fp_shadow_load(range.start, size);
	uint64_t changed = (wanted ^ found) & ~(found << 1) & FP_REPEAT(FP_SHADE_UNSET);
	uint8_t *shadow = fp_shadow_of(range.start);

	/* Nothing outside range is written: another thread may be painting what lies next to it. */
	if (changed && size == FP_SHADOW_WORD_BYTES && range.start % FP_GRANULE == 0) {
		uint64_t result = found ^ changed;

		*(fp_unaligned_32 *)shadow = (uint32_t)result;
		*(fp_unaligned_32 *)(shadow + 3) = (uint32_t)(result >> 24);
		return;
	}
	flip(shadow, changed << 2 * (range.start % FP_GRANULE));
}

/* Calls copy for each piece of at most piece bytes, in an order that suits any overlap. */
FP_INLINE void copy_in_pieces(struct fp_range range, uintptr_t source, size_t piece,
			      void (*copy)(struct fp_range range, uintptr_t source))
{
	size_t size = range.end - range.start;
	bool backwards = range.start - source < size;

	for (size_t done = 0, part; done < size; done += part) {
		part = FP_MIN(size - done, piece);

		size_t at = backwards ? size - done - part : done;
		copy((struct fp_range){ range.start + at, range.start + at + part }, source + at);
	}
}

static bool has_unset(uintptr_t start, size_t size)
{
	return fp_shadow_find((struct fp_range){ start, start + size }, FP_SHADE_UNSET) <
	       start + size;
}

/* Most of a long copy is from set bytes to set ones, which is quick to see. */
static void copy_unless_set(struct fp_range range, uintptr_t source)
{
	size_t size = range.end - range.start;

	if (size < FP_PAGE || has_unset(source, size) || has_unset(range.start, size))
		copy_in_pieces(range, source, FP_SHADOW_WORD_BYTES, copy_word);
}

void fp_shadow_copy(struct fp_range range, uintptr_t source)
{
	copy_in_pieces(range, source, FP_PAGE, copy_unless_set);
}
