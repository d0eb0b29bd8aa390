/* thread.c - entry points that create threads, which inherit the mask that the program sees. */
#include "shim/shim.h"

#include "lib/control/limit/space.h"
#include "lib/heap/thread.h"
#include "lib/leak/leak.h"
#include "lib/malloc/malloc.h"
#include "lib/signal/handler.h"
#include "lib/signal/mask.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <threads.h>

/* A heap block, so that a leak scan finds the argument before the thread has started. */
struct launch {
	void *(*routine)(void *argument);
	thrd_start_t c11_routine; /* if there is no routine */
	void *argument;
	sigset_t mask;
};

static void *launch_thread(void *block)
{
	/* Volatile: as glibc would, hold the argument for as long as the thread runs. */
	const volatile struct launch launch = *(const struct launch *)block;

	pthread_sigmask(SIG_SETMASK, &((const struct launch *)block)->mask, NULL);
	fp_mask_adopt();
	fp_free(block, FP_FAMILY_MALLOC, FP_CALLER_NAMED("pthread_create"));

	void *result = launch.routine ? launch.routine(launch.argument)
				      : (void *)(intptr_t)launch.c11_routine(launch.argument);
	(void)launch.argument;
	return result;
}

/* Sets the mask that the thread is to start with, and says whether it has a fault signal. */
static bool blocks_faults(struct launch *plan, const pthread_attr_t *attributes)
{
	if (!attributes || pthread_attr_getsigmask_np(attributes, &plan->mask) != 0)
		fp_mask_change(SIG_BLOCK, NULL, &plan->mask);
	return fp_signals_of(&plan->mask) & FP_FAULT_SIGNALS;
}

static int create_launched(pthread_t *thread, const pthread_attr_t *attributes,
			   const struct launch *plan, const struct fp_caller *caller)
{
	enum fp_block_type type = fp_thread_set_block_type(FP_TYPE_RUNTIME);
	struct launch *launch = fp_malloc(sizeof(*launch), FP_FAMILY_MALLOC, caller);

	fp_thread_set_block_type(type);
	if (!launch)
		return EAGAIN;
	*launch = *plan;

	int error = FP_REAL(pthread_create)(thread, attributes, launch_thread, launch);
	if (error)
		fp_free(launch, FP_FAMILY_MALLOC, caller);
	return error;
}

static int create_thread(pthread_t *thread, const pthread_attr_t *attributes,
			 void *(*routine)(void *argument), void *argument,
			 const struct fp_caller *caller)
{
	struct launch plan = { .routine = routine, .argument = argument };

	return blocks_faults(&plan, attributes)
		       ? create_launched(thread, attributes, &plan, caller)
		       : FP_REAL(pthread_create)(thread, attributes, routine, argument);
}

FP_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			     void *(*routine)(void *argument), void *argument)
{
	int error = create_thread(thread, attributes, routine, argument, FP_CALLER());

	/* There may have been no room for its stack. */
	if (error == EAGAIN && fp_space_make_room(0))
		error = create_thread(thread, attributes, routine, argument, FP_CALLER());
	fp_leak_thread_created();
	return error;
}

FP_EXPORT int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
	struct launch plan = { .c11_routine = routine, .argument = argument };
	int result;

	if (blocks_faults(&plan, NULL))
		result = create_launched(thread, NULL, &plan, FP_CALLER()) ? thrd_error
									   : thrd_success;
	else
		result = FP_REAL(thrd_create)(thread, routine, argument);
	fp_leak_thread_created();
	return result;
}

/* glibc sets its handler in the first pthread_cancel(), just before it sends the signal. So it is
 * first given a thread that has every flag set, and thus has been cancelled already. */
static void wrap_cancellation(void)
{
	static uintptr_t cancelled[512];

	FP_REAL(pthread_cancel)((pthread_t)memset(cancelled, UINT8_MAX, sizeof(cancelled)));
	fp_handler_wrap_cancellation();
}

FP_EXPORT int pthread_cancel(pthread_t thread)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (fp_handler_started())
		pthread_once(&once, wrap_cancellation);
	return FP_REAL(pthread_cancel)(thread);
}
