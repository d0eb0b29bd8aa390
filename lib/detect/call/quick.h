/* quick.h - the tests with which a hot entry point decides to jump straight to glibc.
 *
 * With a shadow they read only that, and pass what is plain: allowed and set. Without one they read
 * the block's header. They may fail a call that is fine; the slow path then has the last word.
 */
#ifndef FP_DETECT_CALL_QUICK_H
#define FP_DETECT_CALL_QUICK_H

#include "lib/heap/room.h"
#include "lib/pages/shadow.h"

#include <sys/single_threaded.h>

/* Beyond this, the block's record is quicker to consult than its shadow. */
#define FP_QUICK_BYTES ((size_t)512)

/* The shadow's words for a range, or-ed together; forbidden if that cannot be had quickly. */
FP_INLINE uint64_t fp_quick_shades(const void *buffer, size_t size)
{
	uintptr_t at = (uintptr_t)buffer;

	if (FP_UNLIKELY(at >> FP_ADDRESS_BITS))
		return FP_SHADE_FORBIDDEN;
	if (size <= FP_SHADOW_WORD_BYTES)
		return fp_shadow_load(at, size);
	if (size > FP_QUICK_BYTES)
		return FP_SHADE_FORBIDDEN;

	uintptr_t end = at + size;
	uint64_t shades = fp_shadow_load(at, FP_SHADOW_WORD_BYTES) |
			  fp_shadow_load(end - FP_SHADOW_WORD_BYTES, FP_SHADOW_WORD_BYTES);
	if (size <= 2 * FP_SHADOW_WORD_BYTES)
		return shades;

	/* Between those, whole granules need no shifting. */
	const fp_shadow_word *word = (const fp_shadow_word *)(fp_shadow_of(at) + 1);
	const fp_shadow_word *last = (const fp_shadow_word *)fp_shadow_of(end) - 1;
	for (; word < last; word++)
		shades |= *word;
	return shades | *last;
}

/* May these bytes be read or written, with nothing to note? */
FP_INLINE bool fp_quick_fits(const void *buffer, size_t size)
{
	return fp_shadow_on ? !fp_quick_shades(buffer, size) : size <= fp_access_room_hint(buffer);
}

/* The numbers of pages that calls have come from, each above a bit that is set if the code there
 * may store unseen. */
#define FP_KNOWN_PAGES 256
extern FP_HIDDEN uintptr_t fp_known_pages[FP_KNOWN_PAGES];

FP_INLINE uintptr_t *fp_known_page(uintptr_t pc)
{
	return &fp_known_pages[pc / FP_PAGE % FP_KNOWN_PAGES];
}

/* fp_quick_fits() for bytes that the entry point is about to write. It also deals with the
 * commonest case for fp_call_wrote(): the first small store to a new block. */
FP_INLINE bool fp_quick_writes(void *buffer, size_t size)
{
	if (!fp_shadow_on)
		return size <= fp_access_room_hint(buffer);

	uint64_t shades = fp_quick_shades(buffer, size);
	if (!shades)
		return true;

	uintptr_t at = (uintptr_t)buffer, pc = (uintptr_t)__builtin_return_address(0);
	if (size > FP_SHADOW_WORD_BYTES || shades & FP_REPEAT(FP_SHADE_FORBIDDEN) ||
	    *fp_known_page(pc) != pc / FP_PAGE << 1 || !__libc_single_threaded)
		return false;
	*(fp_shadow_word *)fp_shadow_of(at) ^= shades << 2 * (at % FP_GRANULE);
	return true;
}

/* May they be touched, whether set or not? */
FP_INLINE bool fp_quick_allows(const void *buffer, size_t size)
{
	return fp_shadow_on && !(fp_quick_shades(buffer, size) & FP_REPEAT(FP_SHADE_FORBIDDEN));
}

/* A number of bytes that fit; enough for most strings. */
FP_INLINE size_t fp_quick_room(const void *buffer)
{
	uintptr_t at = (uintptr_t)buffer;
	size_t room = 0;

	if (!fp_shadow_on)
		return fp_access_room_hint(buffer);
	if (FP_UNLIKELY(at >> FP_ADDRESS_BITS))
		return 0;
#pragma GCC unroll 2
	for (; room < 2 * FP_SHADOW_WORD_BYTES; room += FP_SHADOW_WORD_BYTES) {
		uint64_t shades = fp_shadow_load(at + room, FP_SHADOW_WORD_BYTES);

		if (shades)
			return room + (unsigned)__builtin_ctzll(shades) / 2;
	}
	return room;
}

#endif
