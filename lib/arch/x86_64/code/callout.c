#include "lib/arch/x86_64/code/callout.h"

#include <signal.h>
#include <string.h>
#include <sys/platform/x86.h>
#include <sys/syscall.h>

static_assert(offsetof(struct fp_callout_frame, registers) == offsetof(ucontext_t, uc_mcontext) &&
		      offsetof(struct fp_callout_frame, vectors) == 224 &&
		      offsetof(struct fp_callout_frame, flags) == 480 && REG_R8 == 0 &&
		      REG_RSP == 15 && REG_RIP == 16 && REG_EFL == 17 && REG_TRAPNO == 20,
	      "the offsets in the assembly hold");

static_assert(SYS_rt_sigprocmask == 14 && SIG_UNBLOCK == 1 &&
		      offsetof(struct fp_callout_thread, postponed) == 8,
	      "and so do the numbers");

enum { LEGACY_STATE = 512, STATE_HEADER = 64 };
/* x87, SSE, AVX and AVX-512. No code that we call touches the other components. */
#define COMPONENTS "0xe7"

__attribute__((used)) static void (*callout_handler)(struct fp_callout_frame *frame);
__attribute__((used)) static size_t state_size = LEGACY_STATE + STATE_HEADER;
__attribute__((used)) static bool has_xsave;

_Thread_local volatile struct fp_callout_thread fp_callout_thread;

/* The stages of fp_callout_entry. Each label follows the instruction that it names. */
extern FP_HIDDEN const uint8_t fp_callout_pushed[], fp_callout_lowered[], fp_callout_saved[],
	fp_callout_returned[], fp_callout_leaving[], fp_callout_raised[], fp_callout_popped[],
	fp_callout_end[];

/* name, place in the frame, DWARF number */
#define REGISTERS(X)   \
	X(r8, 40, 8)   \
	X(r9, 48, 9)   \
	X(r10, 56, 10) \
	X(r11, 64, 11) \
	X(r12, 72, 12) \
	X(r13, 80, 13) \
	X(r14, 88, 14) \
	X(r15, 96, 15) \
	X(rdi, 104, 5) \
	X(rsi, 112, 4) \
	X(rbp, 120, 6) \
	X(rbx, 128, 3) \
	X(rdx, 136, 1) \
	X(rax, 144, 0) \
	X(rcx, 152, 2)
#define SAVE(name, place, number) "mov %" #name ", " #place "(%rsp)\n"
#define DESCRIBE(name, place, number) ".cfi_rel_offset " #number ", " #place "\n"
#define RESTORE(name, place, number) "mov " #place "(%rsp), %" #name "\n"
#define EACH_VECTOR(line) ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" line "\n.endr\n"

/* Outside the part that calls the handler no return address is known, which ends a stack. */
/* clang-format off */
__asm__(".pushsection .text\n"
	".globl fp_callout_entry\n"
	".hidden fp_callout_entry\n"
	".type fp_callout_entry, @function\n"
	"fp_callout_entry:\n"
	".cfi_startproc\n"
	".cfi_signal_frame\n"
	".cfi_undefined rip\n"
	"pushfq\n"
	"fp_callout_pushed:\n"
	"lea -480(%rsp), %rsp\n"
	"fp_callout_lowered:\n"
	REGISTERS(SAVE)
	EACH_VECTOR("movups %xmm\\n, 224+16*\\n(%rsp)")
	"mov %rsp, %rbx\n"
	"fp_callout_saved:\n"
	"lea 624(%rsp), %rax\n"
	"mov %rax, 160(%rsp)\n"
	"mov 480(%rsp), %rax\n"
	"mov %rax, 176(%rsp)\n"
	"movq $0, 168(%rsp)\n"
	"movq $0, 200(%rsp)\n"
	".cfi_remember_state\n"
	".cfi_def_cfa rbx, 624\n"
	REGISTERS(DESCRIBE)
	".cfi_rel_offset rip, 168\n"
	"cld\n"
	"and $-16, %rsp\n"
	"mov %rbx, %rdi\n"
	"mov fp_callout_thread@gottpoff(%rip), %r12\n"
	"mov %rbx, %fs:(%r12)\n"
	"call *callout_handler(%rip)\n"
	"fp_callout_returned:\n"
	"movq $0, %fs:(%r12)\n"
	"cmpq $0, %fs:8(%r12)\n"
	"je 1f\n"
	"mov $14, %eax\n"
	"mov $1, %edi\n"
	"mov %fs:0, %rsi\n"
	"lea 8(%rsi,%r12), %rsi\n"
	"xor %edx, %edx\n"
	"mov $8, %r10d\n"
	"syscall\n"
	"movq $0, %fs:8(%r12)\n"
	"1: mov %rbx, %rsp\n"
	"fp_callout_leaving:\n"
	".cfi_restore_state\n"
	EACH_VECTOR("movups 224+16*\\n(%rsp), %xmm\\n")
	REGISTERS(RESTORE)
	"lea 480(%rsp), %rsp\n"
	"fp_callout_raised:\n"
	"popfq\n"
	"fp_callout_popped:\n"
	"ret $128\n"
	"fp_callout_end:\n"
	".cfi_endproc\n"
	".size fp_callout_entry, . - fp_callout_entry\n"

	".globl fp_callout_deeply\n"
	".hidden fp_callout_deeply\n"
	".type fp_callout_deeply, @function\n"
	"fp_callout_deeply:\n"
	".cfi_startproc\n"
	"push %rbp\n"
	".cfi_def_cfa_offset 16\n"
	".cfi_offset rbp, -16\n"
	"mov %rsp, %rbp\n"
	".cfi_def_cfa_register rbp\n"
	"test %rdx, %rdx\n"
	"cmovz %rsp, %rdx\n"
	"sub state_size(%rip), %rdx\n"
	"and $-64, %rdx\n"
	"mov %rdx, %rsp\n"
	"xchg %rdi, %rsi\n"
	"xor %edx, %edx\n"
	"cmpb $0, has_xsave(%rip)\n"
	"je 1f\n"
	".irp n, 0,1,2,3,4,5,6,7\n" "mov %rdx, 512+8*\\n(%rsp)\n" ".endr\n"
	"mov $" COMPONENTS ", %eax\n"
	"xsave64 (%rsp)\n"
	"emms\n"
	"call *%rsi\n"
	"xor %edx, %edx\n"
	"mov $" COMPONENTS ", %eax\n"
	"xrstor64 (%rsp)\n"
	"jmp 2f\n"
	"1: fxsave64 (%rsp)\n"
	"emms\n"
	"call *%rsi\n"
	"fxrstor64 (%rsp)\n"
	"2: leave\n"
	".cfi_def_cfa rsp, 8\n"
	"ret\n"
	".cfi_endproc\n"
	".size fp_callout_deeply, . - fp_callout_deeply\n"
	".popsection");
/* clang-format on */

void fp_callout_start(void (*handler)(struct fp_callout_frame *frame))
{
	/* Where AVX-512's last component ends. cpuid would take a virtual machine 70 us to say so.
	 */
	enum { STANDARD_STATE = 2688 };

	callout_handler = handler;
	has_xsave = CPU_FEATURE_PRESENT(OSXSAVE);
	if (has_xsave)
		state_size = STANDARD_STATE;
}

static void load_registers(ucontext_t *context, const struct fp_callout_frame *frame)
{
	memcpy(context->uc_mcontext.gregs, frame->registers, REG_RSP * sizeof(greg_t));
	memcpy(context->uc_mcontext.fpregs->_xmm, frame->vectors, sizeof(frame->vectors));
}

/* Where the frame is, or is going to be. */
static const struct fp_callout_frame *frame_at(const uint8_t *pc, const ucontext_t *context)
{
	uintptr_t frame = *fp_context_gpr(context, FP_RSP);

	if (pc < fp_callout_pushed || pc >= fp_callout_popped)
		frame -= offsetof(struct fp_callout_frame, resume);
	else if (pc < fp_callout_lowered || pc >= fp_callout_raised)
		frame -= offsetof(struct fp_callout_frame, flags);
	else if (pc >= fp_callout_saved && pc < fp_callout_leaving)
		frame = *fp_context_gpr(context, FP_RBX);
	return (const struct fp_callout_frame *)frame;
}

bool fp_callout_leave(ucontext_t *context)
{
	enum { CALL_SIZE = 6 };
	const uint8_t *pc = (const uint8_t *)*fp_context_gpr(context, FP_GPR_PC);

	if (pc < (const uint8_t *)fp_callout_entry || pc >= fp_callout_end)
		return false;

	const struct fp_callout_frame *frame = frame_at(pc, context);
	bool done = pc >= fp_callout_returned;
	if (pc >= fp_callout_saved && pc < fp_callout_raised)
		load_registers(context, frame);
	if (pc >= fp_callout_saved && pc < fp_callout_popped)
		context->uc_mcontext.gregs[REG_EFL] = (greg_t)frame->flags;
	*fp_context_gpr(context, FP_GPR_PC) = frame->resume - (done ? 0 : CALL_SIZE);
	*fp_context_gpr(context, FP_RSP) = (uintptr_t)(frame + 1) + (done ? FP_RED_ZONE : 0);
	context->uc_sigmask.__val[0] &= ~fp_callout_thread.postponed;
	fp_callout_thread.postponed = 0;
	fp_callout_thread.frame = NULL;
	return true;
}

bool fp_callout_overflowed(ucontext_t *context, uintptr_t address)
{
	enum { DEEPEST = 8192 };
	uintptr_t *pc = fp_context_gpr(context, FP_GPR_PC);
	uintptr_t frame = (uintptr_t)fp_callout_thread.frame;

	if (frame && frame - address < DEEPEST &&
	    frame - *fp_context_gpr(context, FP_RSP) < DEEPEST &&
	    address + FP_RED_ZONE >= *fp_context_gpr(context, FP_RSP)) {
		*pc = (uintptr_t)fp_callout_saved;
		*fp_context_gpr(context, FP_RBX) = frame;
	}
	/* A copy has no other calls. */
	return fp_callout_leave(context) ||
	       (address == *fp_context_gpr(context, FP_RSP) - sizeof(*pc) &&
		memcmp((const void *)*pc, "\xff\x15", 2) == 0);
}
