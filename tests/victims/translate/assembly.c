/* assembly.c - functions whose exact bytes matter. */
#include "tests/victims/translate/hazard.h"

#include <signal.h>
#include <sys/syscall.h>

int with_table(const int *index), first_entry(const int *value), answers_in_flags(const int *value);
extern int (*const second_entry)(const int *value);
__asm__(".text; .p2align 4; with_table: .cfi_startproc\n"
	"movslq (%rdi), %rax; lea 1f(%rip), %rdx; movzbl (%rdx,%rax), %eax; ret\n"
	"1: .byte 0x90, 0x50, 0x58, 0x51, 0x59, 0x52, 0x5a; .cfi_endproc\n"
	".p2align 4; first_entry: .cfi_startproc; add $4, %rdi\n"
	"2: mov (%rdi), %eax; add %eax, %eax; ret; .cfi_endproc\n"
	".p2align 4; 3: .cfi_startproc; cmpl $9, (%rdi); mov 4(%rdi), %r11d; ret; .cfi_endproc\n"
	".p2align 4; 4: .cfi_startproc; push %rbp; mov %rsp, %rbp; stc; mov 4(%rdi), %r9d\n"
	"pop %rbp; ret; .cfi_endproc\n"
	".p2align 4; answers_in_flags: .cfi_startproc; mov $5, %r10d; call 4b\n"
	"adc %r9d, %r10d; call 3b\n"
	"mov (%rdi), %eax; adc %r11d, %eax; add %r10d, %eax; ret; .cfi_endproc\n"
	".section .data.rel.ro; .balign 8; second_entry: .quad 2b; .text");

static void assembly(void)
{
	int *cell = calloc(2, sizeof(*cell));

	cell[0] = 4;
	cell[1] = 6;
	for (int i = 0; i < 2; i++)
		printf("%d %d %d %d\n", with_table(cell), first_entry(cell), second_entry(cell),
		       answers_in_flags(cell));
	free(cell);
}

/* Its call comes too early for a jump, and it has no five bytes to spare elsewhere. */
int wrapper(const int *value);
__asm__(".text; .p2align 4; 4: .cfi_startproc; ret; .cfi_endproc\n"
	".p2align 4; wrapper: .cfi_startproc; push %rbx; .cfi_adjust_cfa_offset 8\n"
	"mov %rdi, %rbx; call 4b; mov 4(%rbx), %eax; pop %rbx; .cfi_adjust_cfa_offset -8\n"
	"ret; .cfi_endproc; .p2align 4");

/* Unseen by the library, so that a trap is fatal. */
static void mask_faults(long how)
{
	static const unsigned long faults = 1UL << (SIGSEGV - 1);
	long number = SYS_rt_sigprocmask;

	__asm__ volatile("mov $8, %%r10d; syscall"
			 : "+a"(number)
			 : "D"(how), "S"(&faults), "d"(0L)
			 : "rcx", "r10", "r11", "memory");
}

static void call_through_pointer(void)
{
	int (*volatile pointer)(const int *value) = wrapper;
	int *cell = calloc(2, sizeof(*cell));

	mask_faults(SIG_BLOCK);
	for (int i = 0; i < 2; i++)
		printf("%d\n", pointer(cell));
	mask_faults(SIG_UNBLOCK);
	free(cell);
}

int main(int argc, char **argv)
{
	static const struct hazard hazards[] = { { "all", assembly },
						 { "wrapper", call_through_pointer } };

	return run_hazard(hazards, sizeof(hazards) / sizeof(*hazards), argc, argv);
}
