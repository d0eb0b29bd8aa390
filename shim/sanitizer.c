/* sanitizer.c - the sanitizers' interface, for code that imports it weakly or looks it up.
 *
 * Only calls that annotate are here, each with all of its family. Code tells that a whole sanitizer
 * is present from other names, such as __asan_init and __sanitizer_get_allocated_size.
 */
#include "lib/api/ignore.h"
#include "lib/api/pool/pool.h"
#include "lib/interop/sanitizer/asan.h"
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

ENTRY(void, asan_poison_memory_region, (const volatile void *start, size_t size))
{
	fp_asan_poison(fp_range_of((uintptr_t)start, size));
}

ENTRY(void, asan_unpoison_memory_region, (const volatile void *start, size_t size))
{
	fp_asan_unpoison(fp_range_of((uintptr_t)start, size));
}

ENTRY(int, asan_address_is_poisoned, (const volatile void *address))
{
	return fp_asan_is_poisoned((uintptr_t)address);
}

ENTRY(void *, asan_region_is_poisoned, (void *start, size_t size))
{
	return (void *)fp_asan_first_poisoned(fp_range_at(start, size));
}

/* Of a vector's storage from start to end, what lies from new_middle on is unused. */
ENTRY(void, sanitizer_annotate_contiguous_container,
      (const void *start, const void *end, const void *old_middle, const void *new_middle))
{
	uintptr_t before = (uintptr_t)old_middle, now = (uintptr_t)new_middle;

	if (new_middle < start || new_middle > end)
		return;
	fp_asan_unpoison((struct fp_range){ before, now });
	fp_asan_poison((struct fp_range){ now, before });
}
