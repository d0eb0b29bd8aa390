/* A debugger knows only the original code. So while it has the process stopped or is stepping, all
 * translation is paused; when it continues, the functions without a breakpoint are checked again.
 */
#include "lib/control/debug.h"

#include "lib/options/options.h"
#include "lib/os/file.h"
#include "lib/os/say.h"
#include "lib/os/signals.h"
#include "lib/procfs/proc.h"
#include "lib/record/debugger.h"
#include "lib/translate/translate.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/prctl.h>

enum { POLL_MS = 10 };

static void pause_translation(void);

/* Exported, since gdb cannot step out of a function whose symbol has been stripped. */
FP_EXPORT void fencepost_do_nothing(void);

void fencepost_do_nothing(void)
{
}

static volatile struct fp_debuggee debuggee = { .pause = pause_translation,
						.nothing = fencepost_do_nothing };
static struct sockaddr_un cli;
static atomic_int asker; /* the process that has asked for gdb; a forked child gets its own */
static volatile int answered;
static int connection = -1;

/* A trap on the instruction at which a thread is to stop. */
static struct {
	uint8_t *_Atomic place;
	uint8_t covered;
} trap;

static _Thread_local struct {
	bool due, awaits_trap;
	uintptr_t pc; /* of the last one at an instruction, whose check is behind it */
} stop;

void fp_debug_start(const char *records)
{
	cli = fp_debugger_address(records);
}

static void pause_translation(void)
{
	fp_translate_pause(FP_OBSTACLE_TRACER);
	debuggee.paused = true;
}

static void hang_up(void)
{
	fp_file_close(__atomic_exchange_n(&connection, -1, __ATOMIC_RELAXED));
}

static void ask_for_debugger(void)
{
	uintptr_t address = (uintptr_t)&debuggee;
	struct ucred peer;

	debuggee.attached = false;
	connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (syscall(SYS_connect, connection, &cli, sizeof(cli)) == 0 &&
	    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) ==
		    0 &&
	    peer.uid == geteuid()) {
		/* Under Yama, only ancestors may trace a process unless it says otherwise. */
		prctl(PR_SET_PTRACER, peer.pid, 0, 0, 0);
		syscall(SYS_sendto, connection, &address, sizeof(address), MSG_NOSIGNAL, NULL, 0);
		/* The CLI hangs up if gdb fails. */
		while (!debuggee.attached &&
		       syscall(SYS_poll, &(struct pollfd){ connection, POLLIN, 0 }, 1, POLL_MS) <=
			       0)
			continue;
	}
	if (!debuggee.attached)
		hang_up();
}

/* A user who has left gdb is not asked again. */
static bool has_debugger(void)
{
	int self = getpid();

	if (atomic_exchange(&asker, self) != self) {
		ask_for_debugger();
		answered = self;
	}
	while (answered != self)
		syscall(SYS_poll, NULL, 0, POLL_MS);
	return debuggee.attached && fp_proc_is_traced();
}

static uintptr_t users_pc(const struct fp_frame *frames, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (frames[i].module && !fp_module_get(frames[i].module)->system)
			return frames[i].pc;
	return count ? frames[0].pc : 0;
}

static void raise_trap(void)
{
	/* As the kernel's own, so that it comes before a fault that is raised again. */
	siginfo_t info = { .si_signo = SIGTRAP, .si_code = TRAP_UNK };

	syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), SIGTRAP, &info);
}

/* The check may come some way before the instruction, and the thread runs that far in place. */
static bool set_trap(struct fp_callout_frame *frame, uintptr_t pc)
{
	if (!fp_translate_is_code(pc) ||
	    !atomic_compare_exchange_strong(&trap.place, &(uint8_t *){ NULL }, (uint8_t *)pc))
		return false;
	trap.covered = *trap.place;
	*trap.place = FP_TRAP_BYTE;
	frame->resume = *fp_context_gpr(fp_callout_context(frame), FP_GPR_PC);
	stop.awaits_trap = true;
	return true;
}

static void stop_in(fp_stack_id stack)
{
	struct fp_frame frames[FP_MAX_FRAMES];
	size_t count = fp_stack_frames(stack, frames, FP_COUNT(frames));
	bool at_instruction = count && !fp_stack_entry(stack);

	pause_translation();
	debuggee.frame = users_pc(frames, count);
	if (at_instruction && !fp_callout_thread.frame) {
		stop.due = true;
	} else if (!at_instruction || !set_trap(fp_callout_thread.frame, frames[0].pc)) {
		uint64_t mask = fp_signals_block(FP_SIGNAL(SIGTRAP));

		raise_trap();
		fp_signals_restore(mask & ~FP_SIGNAL(SIGTRAP));
		fp_signals_restore(mask);
	}
}

void fp_debug_stop(fp_stack_id stack, const char *reason, const char *detail)
{
	int saved = errno;

	if (cli.sun_family && has_debugger()) {
		fp_say(STDERR_FILENO,
		       (const char *[]){ reason, detail ? ": " : NULL, detail, NULL });
		stop_in(stack);
	}
	errno = saved;
}

bool fp_debug_stop_on_return(ucontext_t *context)
{
	if (!stop.due)
		return false;
	stop.due = false;
	stop.pc = *fp_context_gpr(context, FP_GPR_PC);
	fp_signals_block(FP_SIGNAL(SIGTRAP));
	raise_trap();
	sigdelset(&context->uc_sigmask, SIGTRAP);
	return true;
}

static void run_on(ucontext_t *context)
{
	hang_up();
	debuggee.paused = false;
	fp_translate_unpause(FP_OBSTACLE_TRACER);
	if (*fp_context_gpr(context, FP_GPR_PC) == stop.pc)
		fp_translate_resume_checked(context);
	else
		fp_translate_resume(context);
	stop.pc = 0;
}

bool fp_debug_serve(const siginfo_t *info, ucontext_t *context)
{
	if (!debuggee.attached)
		return false;
	if (info->si_signo == FP_DEBUG_NUDGE && info->si_code <= 0 && debuggee.nudges) {
		__atomic_fetch_sub(&debuggee.nudges, 1, __ATOMIC_RELAXED);
		run_on(context);
		return true;
	}
	if (info->si_signo != SIGSEGV || !trap.place ||
	    *fp_context_gpr(context, FP_GPR_PC) != (uintptr_t)trap.place)
		return false;
	/* Any other thread tries again until the trap is gone. */
	if (stop.awaits_trap) {
		*trap.place = trap.covered;
		trap.place = NULL;
		stop.awaits_trap = false;
		stop.due = true;
		fp_debug_stop_on_return(context);
	}
	return true;
}
