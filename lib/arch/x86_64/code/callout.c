#include "lib/arch/x86_64/code/callout.h"

#include <sys/platform/x86.h>

static_assert(offsetof(struct fp_callout_frame, registers) == offsetof(ucontext_t, uc_mcontext) &&
		      offsetof(struct fp_callout_frame, vectors) == 224 &&
		      offsetof(struct fp_callout_frame, flags) == 480 && REG_R8 == 0 &&
		      REG_RSP == 15 && REG_RIP == 16 && REG_EFL == 17 && REG_TRAPNO == 20,
	      "the offsets in the assembly hold");

enum { LEGACY_STATE = 512, STATE_HEADER = 64 };
/* x87, SSE, AVX and AVX-512. No code that we call touches the other components. */
#define COMPONENTS "0xe7"

__attribute__((used)) static void (*callout_handler)(struct fp_callout_frame *frame);
__attribute__((used)) static size_t state_size = LEGACY_STATE + STATE_HEADER;
__attribute__((used)) static bool has_xsave;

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
	"lea -480(%rsp), %rsp\n"
	REGISTERS(SAVE)
	EACH_VECTOR("movups %xmm\\n, 224+16*\\n(%rsp)")
	"lea 624(%rsp), %rax\n"
	"mov %rax, 160(%rsp)\n"
	"mov 480(%rsp), %rax\n"
	"mov %rax, 176(%rsp)\n"
	"movq $0, 168(%rsp)\n"
	"movq $0, 200(%rsp)\n"
	"mov %rsp, %rbx\n"
	".cfi_remember_state\n"
	".cfi_def_cfa rbx, 624\n"
	REGISTERS(DESCRIBE)
	".cfi_rel_offset rip, 168\n"
	"cld\n"
	"and $-16, %rsp\n"
	"mov %rbx, %rdi\n"
	"call *callout_handler(%rip)\n"
	"mov %rbx, %rsp\n"
	".cfi_restore_state\n"
	EACH_VECTOR("movups 224+16*\\n(%rsp), %xmm\\n")
	REGISTERS(RESTORE)
	"lea 480(%rsp), %rsp\n"
	"popfq\n"
	"ret $128\n"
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
