/* start.c - the library's constructor.
 *
 * The library is linked with -z initfirst, so this runs before any other constructor, libc's too.
 */
#include "shim/process.h"
#include "shim/shim.h"

#include "lib/heap/heap.h"
#include "lib/leak/leak.h"
#include "lib/options/options.h"
#include "lib/process/child.h"
#include "lib/process/ending.h"
#include "lib/process/stderr.h"
#include "lib/record/session.h"

#include <errno.h>
#include <link.h>

/* Does the program's malloc come before ours? */
static bool malloc_is_displaced(void)
{
	void *found = dlsym(RTLD_DEFAULT, "malloc");
	struct dl_find_object owner;
	const ElfW(Sym) *symbol = NULL;
	Dl_info info;

	if (_dl_find_object(found, &owner) != 0 || owner.dlfo_link_map->l_ld == _DYNAMIC)
		return false;
	/* A program at a fixed address that takes malloc's address has a stub under that name. */
	dladdr1(found, &info, (void **)&symbol, RTLD_DL_SYMENT);
	return !symbol || symbol->st_shndx != SHN_UNDEF;
}

__attribute__((constructor)) static void start(void)
{
	int saved = errno;

	fp_options_load();
	fp_session_start(malloc_is_displaced() ? "it has its own malloc" : NULL);
	fp_child_start();
	if (fp_session.alone)
		fp_stderr_start();
	fp_shim_watch_exit();
	fp_shim_watch_fork();
	if (fp_options.halt_on_error)
		fp_record_on_error(fp_ending_halt);
	if (fp_session_is_idle()) {
		fp_heap_stand_down();
	} else {
		fp_shim_catch_signals();
		fp_leak_start();
	}
	errno = saved;
}
