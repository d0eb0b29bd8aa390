/* sanitizer.c - the sanitizers' interface, for code that imports it weakly or looks it up.
 *
 * Only calls that annotate are here, each with all of its family. Code tells that a whole sanitizer
 * is present from other names, such as __asan_init and __sanitizer_get_allocated_size.
 */
#include "lib/api/ignore.h"
#include "lib/api/pool/pool.h"
#include "lib/detect/annotated.h"
#include "lib/heap/room.h"
#include "lib/interop/sanitizer/lsan.h"
#include "lib/record/session.h"
#include "shim/shim.h"

/* The names are reserved, so C knows them by others. */
#define ENTRY(type, name, parameters)                                  \
	FP_EXPORT type fp_entry_##name parameters __asm__("__" #name); \
	type fp_entry_##name parameters

ENTRY(void, lsan_ignore_object, (const void *object))
{
	if (!fp_pool_ignore((uintptr_t)object))
		fp_ignore_block((uintptr_t)object);
}

ENTRY(void, lsan_disable, (void))
{
	fp_ignore_begin();
}

ENTRY(void, lsan_enable, (void))
{
	fp_ignore_end();
}

ENTRY(void, lsan_register_root_region, (const void *start, size_t size))
{
	fp_lsan_set_root((uintptr_t)start, size, true);
}

ENTRY(void, lsan_unregister_root_region, (const void *start, size_t size))
{
	fp_lsan_set_root((uintptr_t)start, size, false);
}

ENTRY(void, lsan_do_leak_check, (void))
{
	if (!fp_session_is_idle())
		fp_lsan_check_last();
}

ENTRY(int, lsan_do_recoverable_leak_check, (void))
{
	return !fp_session_is_idle() && fp_lsan_check();
}

/* ASan can forbid only the end of each 8 bytes, so it allows more than it is asked to. Programs
 * that are correct under it may rely on that. */
enum { ASAN_GRANULE = 8 };

static bool is_poisoned(uintptr_t address)
{
	return fp_annotated_find(fp_range_of(address, 1)) == address ||
	       !fp_access_room((const void *)address);
}

static void poison(struct fp_range range)
{
	if (!is_poisoned(range.end))
		range.end = fp_align_down(range.end, ASAN_GRANULE);
	fp_annotated_paint(range, FP_SHADE_FORBIDDEN);
}

static void unpoison(struct fp_range range)
{
	if (range.start < range.end)
		fp_annotated_allow(
			(struct fp_range){ fp_align_down(range.start, ASAN_GRANULE), range.end });
}

ENTRY(void, asan_poison_memory_region, (const volatile void *start, size_t size))
{
	poison(fp_range_of((uintptr_t)start, size));
}

ENTRY(void, asan_unpoison_memory_region, (const volatile void *start, size_t size))
{
	unpoison(fp_range_of((uintptr_t)start, size));
}

ENTRY(int, asan_address_is_poisoned, (const volatile void *address))
{
	return is_poisoned((uintptr_t)address);
}

ENTRY(void *, asan_region_is_poisoned, (void *start, size_t size))
{
	struct fp_range range = fp_range_of((uintptr_t)start, size);
	uintptr_t first =
		fp_annotated_find(fp_range_of(range.start, FP_MIN(size, fp_access_room(start))));

	return first < range.end ? (void *)first : NULL;
}

/* Of a vector's storage from start to end, what lies from new_middle on is unused. */
ENTRY(void, sanitizer_annotate_contiguous_container,
      (const void *start, const void *end, const void *old_middle, const void *new_middle))
{
	uintptr_t before = (uintptr_t)old_middle, now = (uintptr_t)new_middle;

	if (new_middle < start || new_middle > end)
		return;
	unpoison((struct fp_range){ before, now });
	poison((struct fp_range){ now, before });
}
