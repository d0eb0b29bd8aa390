/* shadow.h - which bytes the program may touch, and which it has not written yet.
 *
 * Translated code and checked calls both judge by this. Any address may be painted; what never was
 * allows everything. Bytes are unset only in the shadow's opinion: the kernel and libc write
 * without telling it, so a byte that no longer holds the fill is set whatever its bit says.
 *
 * Unless fp_shadow_on, there is no shadow, and only fp_shadow_map() may be called. Nothing here
 * locks or changes errno. Two threads that paint parts of one granule at once may lose an update.
 */
#ifndef FP_PAGES_SHADOW_H
#define FP_PAGES_SHADOW_H

#include "lib/arch/x86_64/order.h"
#include "lib/arch/x86_64/shadow_layout.h"
#include "lib/base/ranges.h"

/* Both bits: a forbidden byte that the program wrote to, which has been reported. The damage that
 * the write left is no news. */
#define FP_SHADE_REPORTED ((enum fp_shade)(FP_SHADE_FORBIDDEN | FP_SHADE_UNSET))

extern FP_HIDDEN bool fp_shadow_on;
/* Of the bytes that malloc has filled: unset, or set if those are not tracked. */
extern FP_HIDDEN enum fp_shade fp_shade_of_new;

/* Reserves the address space. The caller then sets fp_shadow_on. */
bool fp_shadow_map(void);
/* Would the shadow stay sound if the program had these pages? That takes the addresses that they
 * stand for, if they are part of the shadow, out of use. */
bool fp_shadow_can_spare(struct fp_range pages);
/* Unmaps whatever of them was reserved for the shadow's sake. Also after fp_shadow_on has
 * been turned off. */
void fp_shadow_give_up(struct fp_range pages);
/* Has address a shadow? */
bool fp_shadow_covers(uintptr_t address);

void fp_shadow_paint(struct fp_range range, enum fp_shade shade);
/* Gives the kernel the whole pages of range's shadow, which then allow everything. False if it
 * refuses. */
bool fp_shadow_release(struct fp_range range);
/* So many bytes, aligned to that, have a huge page's worth of shadow. */
#define FP_SHADOW_HUGE (FP_HUGE_PAGE * FP_GRANULE)
/* Forbids whole pages that have just been mapped, with fewer page faults. */
void fp_shadow_forbid_fresh(struct fp_range pages);
/* Gives the bytes that have one shade another, and leaves the rest. Calls nothing in libc. */
void fp_shadow_repaint(struct fp_range range, enum fp_shade from, enum fp_shade to);
/* As memmove() does to the bytes: those of range become set or unset as those at source are.
 * Forbidden bytes stay so, and count as set. Calls nothing in libc. */
void fp_shadow_copy(struct fp_range range, uintptr_t source);

FP_INLINE enum fp_shade fp_shadow_at(uintptr_t address)
{
	return (*fp_shadow_of(address) >> 2 * (address % FP_GRANULE) & 3) * FP_SHADE_FORBIDDEN;
}

typedef fp_unaligned_64 fp_shadow_word;

/* A word of the shadow, wherever it starts, describes at least this many bytes. */
#define FP_SHADOW_WORD_BYTES ((sizeof(fp_shadow_word) - 1) * FP_GRANULE)

/* The bits of size bytes, at most FP_SHADOW_WORD_BYTES, with those of the first byte lowest. */
FP_INLINE uint64_t fp_shadow_load(uintptr_t address, size_t size)
{
	return *(const fp_shadow_word *)fp_shadow_of(address) >> 2 * (address % FP_GRANULE) &
	       ((UINT64_C(1) << 2 * size) - 1);
}

/* Returns range.start, moved past long stretches that have none of shade's bits. */
uintptr_t fp_shadow_skip(struct fp_range range, enum fp_shade shade);

/* The first byte that has any of shade's bits, or range.end. Calls nothing in libc. */
FP_INLINE uintptr_t fp_shadow_find(struct fp_range range, enum fp_shade shade)
{
	if (range.end - range.start > 10 * FP_SHADOW_WORD_BYTES)
		range.start = fp_shadow_skip(range, shade);
	for (uintptr_t at = range.start; at < range.end; at += FP_SHADOW_WORD_BYTES) {
		uint64_t found = fp_shadow_load(at, FP_MIN(range.end - at, FP_SHADOW_WORD_BYTES)) &
				 FP_REPEAT(shade);

		if (found)
			return at + (unsigned)__builtin_ctzll(found) / 2;
	}
	return range.end;
}

/* Paints a small block that starts a granule, a word at a time. The 32 bytes after it are taken to
 * be forbidden, and are painted so. */
FP_INLINE void fp_shadow_paint_small(uintptr_t data, size_t size, enum fp_shade shade)
{
	enum { BYTES = sizeof(fp_shadow_word) * FP_GRANULE };
	fp_shadow_word *word = (fp_shadow_word *)fp_shadow_of(data);
	fp_shadow_word *last = word + size / BYTES;
	uint64_t inside = FP_REPEAT(shade);

	*word = inside;
	while (++word < last) {
		*word = inside;
		FP_COMPILER_BARRIER(); /* or the loop becomes a call to memset */
	}
	*last = inside ^ (inside ^ FP_REPEAT(FP_SHADE_FORBIDDEN)) << 2 * (size % BYTES);
}

#endif
