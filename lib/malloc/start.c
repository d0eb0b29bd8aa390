#include "lib/malloc/start.h"

#include "lib/control/rerun/rerun.h"
#include "lib/detect/fence/damage.h"
#include "lib/heap/events.h"
#include "lib/malloc/malloc.h"
#include "lib/profile/profile.h"

#include <stdatomic.h>

static void (*thread_started)(void);
static _Thread_local bool entered;

FP_COLD static void enter_first_time(void)
{
	static atomic_flag connected = ATOMIC_FLAG_INIT;

	entered = true;
	if (!atomic_flag_test_and_set(&connected)) {
		fp_heap_observe_reuse(fp_damage_check_freed);
		fp_rerun_attach();
		fp_profile_start();
	}
	if (thread_started)
		thread_started();
}

struct fp_thread *fp_malloc_enter(void)
{
	struct fp_thread *thread = fp_thread_enter();

	if (FP_UNLIKELY(!entered))
		enter_first_time();
	return thread;
}

void fp_malloc_on_thread_start(void (*started)(void))
{
	thread_started = started;
	if (entered)
		started();
}
