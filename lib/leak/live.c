#include "lib/leak/live.h"

#include "lib/arch/x86_64/interrupted.h"
#include "lib/elf/elf.h"

#include <gnu/libc-version.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { DEEPEST_HANDLER = 64, LARGEST_SIGNAL_FRAME = 16384 };
/* __syscall_cancel() and the two functions below it. */
enum { CANCELLATION_FRAMES = 3 };

static void note_signal_stack(struct fp_live *live, const stack_t *stack)
{
	struct fp_range range = { (uintptr_t)stack->ss_sp,
				  (uintptr_t)stack->ss_sp + stack->ss_size };

	live->alternate = range.start;
	if (fp_range_has(range, live->sp))
		live->signal_stack = range;
}

/* A function's address may be that of a stub in the executable; this string's is libc's. */
static struct fp_range libc_range(void)
{
	return fp_elf_extent((uintptr_t)gnu_get_libc_version());
}

static struct fp_range our_range(void)
{
	return fp_elf_extent((uintptr_t)our_range);
}

/* The scan holds the heap's locks, and the unwinder will not then take its own. */
static void unwind(const ucontext_t *context, bool (*visit)(const struct fp_unwound *, void *),
		   void *data)
{
	fp_stack_lock();
	fp_stack_unwind(context, visit, data);
	fp_stack_unlock();
}

struct climb {
	struct fp_range library; /* whose frames are passed first */
	unsigned frames_out;
	struct fp_unwound *reached;
};

static bool climb_on(const struct fp_unwound *frame, void *context)
{
	struct climb *climb = context;

	*climb->reached = *frame;
	return fp_range_has(climb->library, frame->pc) || climb->frames_out-- > 0;
}

void fp_live_from_here(struct fp_live *live, unsigned frames_out)
{
	struct climb climb = { our_range(), frames_out, &live->caller };
	stack_t signal_stack = { 0 };

	*live = (struct fp_live){ .caller.sp = (uintptr_t)&climb };
	unwind(NULL, climb_on, &climb);
	syscall(SYS_sigaltstack, NULL, &signal_stack);
	live->sp = live->caller.sp;
	note_signal_stack(live, &signal_stack);
}

void fp_live_from_context(struct fp_live *live, const ucontext_t *context)
{
	*live = (struct fp_live){ .sp = fp_context_register(context, FP_REG_STACK),
				  .context = context };
	note_signal_stack(live, &context->uc_stack);
	if (fp_live_is_running(live))
		live->sp -= FP_RED_ZONE;
}

void fp_live_leave_kill(struct fp_live *live)
{
	if (fp_live_is_running(live) || !fp_interrupted_in_kill(live->context))
		return;
	unwind(live->context, climb_on, &(struct climb){ libc_range(), 0, &live->caller });
	live->sp = FP_MAX(live->sp, live->caller.sp);
}

bool fp_live_is_running(const struct fp_live *live)
{
	return live->context &&
	       !(fp_interrupted_in_call(live->context) &&
		 fp_range_has(libc_range(), fp_context_register(live->context, FP_REG_PC)));
}

struct call_search {
	struct fp_range libc;
	unsigned depth;
	int number;
};

static bool find_pushed_call(const struct fp_unwound *frame, void *context)
{
	struct call_search *search = context;

	if (!fp_range_has(search->libc, frame->pc))
		return false;
	if (search->depth > 0)
		search->number = fp_interrupted_pushed_call(frame->pc, frame->sp);
	return search->number == FP_NO_CALL && ++search->depth <= CANCELLATION_FRAMES;
}

int fp_live_call(const ucontext_t *context)
{
	if (!fp_interrupted_in_call(context))
		return FP_NO_CALL;

	struct call_search search = { libc_range(), 0, fp_interrupted_loaded_call(context) };
	/* From this release on, all cancellation points share the code that makes the call. */
	if (search.number == FP_NO_CALL && strverscmp(gnu_get_libc_version(), "2.41") >= 0)
		fp_stack_unwind(context, find_pushed_call, &search);
	return search.number;
}

struct handler_search {
	uintptr_t sp;
	unsigned frames_left;
	const ucontext_t *found;
};

static bool find_signal_frame(const struct fp_unwound *frame, void *context)
{
	struct handler_search *search = context;

	if (frame->sp >= search->sp)
		search->found = fp_interrupted_context_at(frame->pc, frame->sp);
	return !search->found && --search->frames_left;
}

bool fp_live_find_outer(const struct fp_live *live, struct fp_live *outer)
{
	struct handler_search search = { live->sp, DEEPEST_HANDLER, NULL };

	if (live->context || live->signal_stack.end)
		return false;
	unwind(NULL, find_signal_frame, &search);
	if (!search.found)
		return false;
	fp_live_from_context(outer, search.found);
	return outer->sp - (uintptr_t)search.found < LARGEST_SIGNAL_FRAME;
}

struct passage {
	struct fp_range libc, ours, frames;
	struct fp_unwound *caller;
};

static bool pass_entry(const struct fp_unwound *frame, void *context)
{
	struct passage *passage = context;
	bool in_libc = fp_range_has(passage->libc, frame->pc);

	if (fp_range_has(passage->ours, frame->pc)) {
		if (!passage->frames.start)
			passage->frames.start = frame->sp;
		return true;
	}
	if (!passage->frames.start)
		return in_libc;
	/* What libc calls is no entry point, but starts a thread or handles a signal. */
	if (!in_libc) {
		passage->frames.end = frame->sp;
		*passage->caller = *frame;
	}
	return false;
}

struct fp_range fp_live_entry_frames(const struct fp_live *live, struct fp_unwound *caller)
{
	struct passage passage = { libc_range(), our_range(), .caller = caller };

	if (!live->context || fp_live_is_running(live))
		return (struct fp_range){ 0, 0 };
	fp_stack_lock();
	/* Not any call: the allocator's frames may have the only pointer to a block. */
	if (fp_interrupted_in_wait(live->context, fp_live_call(live->context)))
		fp_stack_unwind(live->context, pass_entry, &passage);
	fp_stack_unlock();
	return passage.frames.end ? passage.frames : (struct fp_range){ 0, 0 };
}

struct fp_range fp_live_awaited_input(const struct fp_live *live)
{
	if (!live->context || fp_live_is_running(live) || !fp_interrupted_unfinished(live->context))
		return (struct fp_range){ 0, 0 };
	fp_stack_lock();
	int call = fp_live_call(live->context);
	fp_stack_unlock();
	return fp_interrupted_input(live->context, call);
}

struct way_back {
	const struct fp_live *live;
	uintptr_t sp;
};

/* Frames rise up the signal stack, and the first that lies anywhere else was interrupted. */
static bool find_interrupted(const struct fp_unwound *frame, void *context)
{
	struct way_back *way = context;

	if (fp_range_has(way->live->signal_stack, frame->sp))
		return true;
	way->sp = frame->sp - FP_RED_ZONE;
	return false;
}

uintptr_t fp_live_ordinary_sp(const struct fp_live *live)
{
	struct way_back way = { live, 0 };

	if (!live->signal_stack.end)
		return live->sp;
	unwind(live->context, find_interrupted, &way);
	return way.sp;
}

static bool note_pc(const struct fp_unwound *frame, void *last)
{
	*(uintptr_t *)last = frame->pc;
	return true;
}

bool fp_live_is_coroutine(const struct fp_live *live)
{
	uintptr_t last = 0;

	unwind(live->context, note_pc, &last);
	return last == fp_coroutine_return_address();
}
