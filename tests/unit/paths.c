#include "tests/unit/paths.h"

#include "lib/options/options.h"
#include "tests/support/harness.h"

#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

void (*leaf)(void);
_Thread_local fp_stack_id last;

size_t depth_of(fp_stack_id id)
{
	struct fp_frame frames[FP_MAX_FRAMES];

	return fp_stack_frames(id, frames, FP_COUNT(frames));
}

FP_NOINLINE void capture(void)
{
	last = fp_stack_capture(FP_CALLER());
}

FP_NOINLINE static void plain(uint64_t path)
{
	descend(path);
	USE(1);
}

/* Its frame is as large as plain()'s, so the two give their leaves one stack pointer. */
FP_NOINLINE static void twin(uint64_t path)
{
	descend(path);
	USE(2);
}

FP_NOINLINE static void with_alloca(uint64_t path)
{
	void *space = alloca(path % 100 + 1);

	descend(path);
	USE(space);
}

FP_NOINLINE static void over_aligned(uint64_t path)
{
	_Alignas(128) char space[128];

	descend(path);
	USE(space);
}

FP_NOINLINE static void over_aligned_with_alloca(uint64_t path)
{
	_Alignas(128) char space[128];
	void *more = alloca(path % 100 + 1);

	USE(space);
	descend(path);
	USE(more);
}

static volatile uint64_t path_for_handler;

static void descend_in_handler(int signal_number)
{
	descend(path_for_handler);
	USE(signal_number);
}

FP_NOINLINE static void through_signal(uint64_t path)
{
	path_for_handler = path;
	USE(raise(SIGUSR1));
}

FP_NOINLINE void descend(uint64_t path)
{
	static void (*const kinds[DIGIT - 1])(uint64_t) = {
		plain, twin, with_alloca, over_aligned, over_aligned_with_alloca, through_signal
	};

	if (path % DIGIT)
		kinds[path % DIGIT - 1](path / DIGIT);
	else
		leaf();
	USE(path);
}

void prepare_signal_frames(int flags)
{
	struct sigaction action = { .sa_handler = descend_in_handler,
				    .sa_flags = flags | SA_NODEFER };

	sigaction(SIGUSR1, &action, NULL);
}
