/* start.c - the library's constructor.
 *
 * The library is linked with -z initfirst, so this runs before any other constructor, libc's too.
 */
#include "shim/process.h"
#include "shim/shim.h"

#include "lib/control/debug.h"
#include "lib/control/limit/space.h"
#include "lib/detect/access/access.h"
#include "lib/elf/symbols.h"
#include "lib/glibc/startup.h"
#include "lib/interop/allocators/allocators.h"
#include "lib/interop/interop.h"
#include "lib/leak/leak.h"
#include "lib/malloc/malloc.h"
#include "lib/options/options.h"
#include "lib/os/say.h"
#include "lib/process/ending.h"
#include "lib/process/standalone.h"
#include "lib/process/variables.h"
#include "lib/record/session.h"
#include "lib/signal/action.h"

#include <errno.h>

/* The first loaded object that defines name, or NULL. */
static const struct link_map *definer_of(const char *name)
{
	const struct link_map *map = _r_debug.r_map;

	while (map && !fp_elf_export(FP_ELF_OF(map), name))
		map = map->l_next;
	return map;
}

/* A sanitizer that has not started yet would crash in the libc calls that we make. Only a program
 * that is preloaded by hand gets here with one: all others were looked at before their exec. */
__attribute__((constructor(101))) static void refuse_sanitizer(void)
{
	if (definer_of("__interceptor_malloc"))
		fp_refuse((const char *[]){ fp_startup_arguments()[0],
					    " cannot be checked: it uses a sanitizer", NULL });
}

static void start_standalone(void)
{
	if (fp_options.thorough || fp_options.fail_each || fp_options.debug)
		fp_refuse((const char *[]){
			"--thorough, --fail-each and --debug need the fencepost command", NULL });
	fp_standalone_start();
	if (fp_standalone_refuses_options())
		fp_refuse((const char *[]){ fp_startup_arguments()[0], " was not started", NULL });
}

static void on_user_code(void)
{
	fp_session_note_user_code();
	fp_action_watch_all();
}

/* An interpreter, say, becomes the user's process when it runs their extension. */
static void watch_user_code(void)
{
	if (fp_session_is_users() || fp_options.system_leaks)
		fp_action_watch_all();
	if (!fp_session_is_users())
		fp_stack_on_user_code(on_user_code);
}

__attribute__((constructor)) static void start(void)
{
	int saved = errno;

	fp_options_load();
	fp_session_start(fp_allocators_prepare());
	fp_allocators_finish(!fp_session_is_idle());
	fp_variables_start();
	if (fp_session.standalone)
		start_standalone();
	else if (fp_options.debug && fp_variables_value(FP_VAR_RUN))
		fp_debug_start(fp_variables_value(FP_VAR_RUN));
	fp_shim_watch_exit();
	fp_shim_watch_fork();
	fp_record_on_error(fp_ending_on_error);
	if (fp_session_is_idle()) {
		fp_malloc_disable();
	} else {
		fp_shim_catch_signals();
		fp_leak_start();
		fp_interop_start();
		fp_access_start(fp_action_adopt_all);
		watch_user_code();
	}
	fp_space_started();
	errno = saved;
}
