#include "lib/arch/x86_64/interrupted.h"

#include "lib/arch/x86_64/peek.h"
#include "lib/arch/x86_64/syscall.h"
#include "lib/base/sigset.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SYSCALL_SIZE = 2 };
/* Bytes of code, enough to set six arguments after pushing the seventh. */
enum { ARGUMENTS_REACH = 96 };

struct fp_range fp_interrupted_registers(const ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;

	return (struct fp_range){ (uintptr_t)registers, (uintptr_t)&registers[REG_RIP] };
}

struct fp_range fp_interrupted_vectors(const ucontext_t *context)
{
	const struct _fpstate *state = (const struct _fpstate *)context->uc_mcontext.fpregs;
	if (!state)
		return (struct fp_range){ 0, 0 };

	const struct _fpx_sw_bytes *extension = (const struct _fpx_sw_bytes *)(state + 1) - 1;
	size_t size =
		extension->magic1 == FP_XSTATE_MAGIC1 ? extension->xstate_size : sizeof(*state);
	return (struct fp_range){ (uintptr_t)state, (uintptr_t)state + size };
}

/* The syscall instruction leaves its return address in rcx. The kernel steps back over the
 * instruction if it means to restart the call. */
bool fp_interrupted_in_call(const ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;

	return registers[REG_RCX] == registers[REG_RIP] ||
	       registers[REG_RCX] == registers[REG_RIP] + SYSCALL_SIZE;
}

uint64_t fp_interrupted_call_state(const ucontext_t *context)
{
	static const int order[] = { REG_RDI, REG_RSI, REG_RDX, REG_R10,
				     REG_R8,  REG_R9,  REG_RSP, REG_RCX };
	uint64_t state = 0;

	for (size_t i = 0; i < FP_COUNT(order); i++)
		state = fp_hash_mix(state, (uint64_t)context->uc_mcontext.gregs[order[i]]);
	return state;
}

bool fp_interrupted_unfinished(const ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;

	return registers[REG_RCX] != registers[REG_RIP] || registers[REG_RAX] == -EINTR;
}

static bool ends_with(uintptr_t end, size_t size, uint64_t mask, uint64_t bytes)
{
	uintptr_t code;

	return fp_peek(end - size, &code) && (code & mask) == bytes;
}

const ucontext_t *fp_interrupted_context_at(uintptr_t pc, uintptr_t sp)
{
	/* mov $15, %rax; syscall */
	bool returns = ends_with(pc + 8, 8, UINT64_MAX, 0x0f0000000fc0c748) &&
		       ends_with(pc + 9, 1, 0xff, 0x05);

	return returns ? (const ucontext_t *)sp : NULL;
}

static int noted_call(uintptr_t sp)
{
	const struct fp_syscall_note *note = (const struct fp_syscall_note *)sp - 1;
	uintptr_t return_address, seal, number;

	if (fp_peek(sp, &return_address) && fp_peek((uintptr_t)&note->seal, &seal) &&
	    seal == ~return_address && fp_peek((uintptr_t)&note->number, &number))
		return (int)number;
	return FP_NO_CALL;
}

/* The length of the instruction before end if it loads a register from the frame; else 0. */
static size_t frame_load_before(uintptr_t end)
{
	static const struct {
		uint32_t mask, bytes;
		size_t length;
	} loads[] = {
		{ 0xffc7ff, 0x24448b, 4 }, /* mov offset8(%rsp), %e.. */
		{ 0xffc7ff, 0x24848b, 7 }, /* mov offset32(%rsp), %e.. */
		{ 0xc7ff, 0x458b, 3 },	   /* mov offset8(%rbp), %e.. */
		{ 0xc7ff, 0x858b, 6 },	   /* mov offset32(%rbp), %e.. */
	};

	for (size_t i = 0; i < FP_COUNT(loads); i++) {
		size_t length = loads[i].length;

		/* A REX prefix may come first. */
		if (ends_with(end, length, loads[i].mask, loads[i].bytes))
			return length + ends_with(end, length + 1, 0xf3, 0x40);
	}
	return 0;
}

/* The result has replaced the number in rax, so take it from the instruction that set it. In
 * glibc that comes last, but for loads of arguments from the stack. */
int fp_interrupted_loaded_call(const ucontext_t *context)
{
	uintptr_t end = (uintptr_t)context->uc_mcontext.gregs[REG_RCX] - SYSCALL_SIZE;

	for (uintptr_t number;;) {
		if (ends_with(end, 5, 0xffff0000ff, 0xb8)) /* mov $number, %eax */
			return fp_peek(end - 4, &number) ? (int)number : FP_NO_CALL;
		if (ends_with(end, 2, 0xffff, 0xc031)) /* xor %eax, %eax */
			return 0;

		size_t load = frame_load_before(end);
		if (!load)
			return noted_call(fp_context_register(context, FP_REG_STACK));
		end -= load;
	}
}

int fp_interrupted_pushed_call(uintptr_t pc, uintptr_t sp)
{
	uintptr_t number;

	if (!fp_peek(sp, &number) || number > UINT16_MAX)
		return FP_NO_CALL;
	for (uintptr_t end = pc; end > pc - ARGUMENTS_REACH; end--) {
		/* push $number, in its two lengths */
		if (number <= INT8_MAX ? ends_with(end, 2, 0xffff, number << 8 | 0x6a)
				       : ends_with(end, 5, 0xffffffffff, number << 8 | 0x68))
			return (int)number;
	}
	return FP_NO_CALL;
}

bool fp_interrupted_in_kill(const ucontext_t *context)
{
	const greg_t *registers = context->uc_mcontext.gregs;

	if (registers[REG_RCX] != registers[REG_RIP])
		return false;

	int number = fp_interrupted_loaded_call(context);
	return number == SYS_kill || number == SYS_tgkill;
}

static bool can_retry(int number, const greg_t *registers, bool timed)
{
	switch (number) {
	case SYS_pause:
	case SYS_rt_sigsuspend:
	case SYS_msgrcv:
	case SYS_msgsnd:
	case SYS_semop:
	case SYS_select: /* the kernel has updated the time-outs of these three */
	case SYS_pselect6:
	case SYS_ppoll:
		return true;
	case SYS_poll:
		return timed || (int)registers[REG_RDX] < 0;
	case SYS_epoll_wait:
	case SYS_epoll_pwait:
		return timed || (int)registers[REG_R10] < 0;
	case SYS_rt_sigtimedwait:
		return timed || !registers[REG_RDX];
	case SYS_clock_nanosleep: /* sleep() has the time that is left stored over its request */
		return timed || registers[REG_RSI] || registers[REG_RDX] == registers[REG_R10];
	case SYS_nanosleep:
	case SYS_epoll_pwait2:
	case SYS_semtimedop:
	case SYS_futex:
	case SYS_io_getevents:
	case SYS_io_uring_enter: /* fails only if it has submitted nothing */
	case SYS_accept:	 /* these fail only on a socket with a time-out */
	case SYS_accept4:
	case SYS_read:
	case SYS_readv:
	case SYS_recvfrom:
	case SYS_recvmsg:
	case SYS_recvmmsg:
	case SYS_write:
	case SYS_writev:
	case SYS_sendto:
	case SYS_sendmsg:
		return timed;
	default:
		return false;
	}
}

bool fp_interrupted_in_wait(const ucontext_t *context, int number)
{
	const greg_t *registers = context->uc_mcontext.gregs;

	return number == SYS_wait4 || number == SYS_waitid || number == SYS_connect ||
	       (number != SYS_futex && can_retry(number, registers, true));
}

struct fp_range fp_interrupted_input(const ucontext_t *context, int number)
{
	const greg_t *registers = context->uc_mcontext.gregs;
	uintptr_t buffer = (uintptr_t)registers[REG_RSI];

	if (number == SYS_read || number == SYS_recvfrom)
		return (struct fp_range){ buffer, buffer + (size_t)registers[REG_RDX] };
	if (number == SYS_epoll_wait || number == SYS_epoll_pwait || number == SYS_epoll_pwait2)
		return (struct fp_range){ buffer, buffer + (unsigned)registers[REG_RDX] *
								   sizeof(struct epoll_event) };
	return (struct fp_range){ 0, 0 };
}

static bool has_signal_waiting(const ucontext_t *context)
{
	uint64_t pending = 0;

	syscall(SYS_rt_sigpending, &pending, sizeof(pending));
	return pending & ~(fp_signals_of(&context->uc_sigmask) | FP_SIGNAL(FP_SIGNAL_SETXID));
}

void fp_interrupted_retry(ucontext_t *context, int number, bool timed)
{
	greg_t *registers = context->uc_mcontext.gregs;

	if (registers[REG_RAX] == -EINTR && registers[REG_RCX] == registers[REG_RIP] &&
	    can_retry(number, registers, timed) && !has_signal_waiting(context)) {
		registers[REG_RAX] = number;
		registers[REG_RIP] -= SYSCALL_SIZE;
	}
}

uintptr_t fp_coroutine_return_address(void)
{
	uintptr_t stack[8];
	ucontext_t context = { .uc_stack = { .ss_sp = stack, .ss_size = sizeof(stack) } };

	makecontext(&context, abort, 0);
	return *(const uintptr_t *)fp_context_register(&context, FP_REG_STACK);
}
