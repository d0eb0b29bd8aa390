/* sanitizer.c - the sanitizers' interface, for code that imports it weakly or looks it up.
 *
 * Only calls that annotate are here, each with all of its family. Code tells that a whole sanitizer
 * is present from other names, such as __asan_init and __sanitizer_get_allocated_size.
 */
#include "lib/api/ignore.h"
#include "lib/api/pool.h"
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
