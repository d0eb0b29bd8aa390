#include "lib/interop/sanitizer/asan.h"

#include "lib/detect/annotated.h"
#include "lib/heap/room.h"

/* ASan can forbid only the end of each 8 bytes, so it allows more than it is asked to. Programs
 * that are correct under it may rely on that. */
enum { ASAN_GRANULE = 8 };

bool fp_asan_is_poisoned(uintptr_t address)
{
	return fp_annotated_find(fp_range_of(address, 1)) == address ||
	       !fp_access_room((const void *)address);
}

void fp_asan_poison(struct fp_range range)
{
	if (!fp_asan_is_poisoned(range.end))
		range.end = fp_align_down(range.end, ASAN_GRANULE);
	fp_annotated_paint(range, FP_SHADE_FORBIDDEN);
}

void fp_asan_unpoison(struct fp_range range)
{
	if (range.start < range.end)
		fp_annotated_allow(
			(struct fp_range){ fp_align_down(range.start, ASAN_GRANULE), range.end });
}

uintptr_t fp_asan_first_poisoned(struct fp_range range)
{
	size_t size = FP_MIN(range.end - range.start, fp_access_room((const void *)range.start));
	uintptr_t first = fp_annotated_find(fp_range_of(range.start, size));

	return first < range.end ? first : 0;
}
