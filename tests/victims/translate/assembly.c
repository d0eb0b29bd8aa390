/* assembly.c - functions that no compiler would write. */
#include "tests/victims/translate/hazard.h"

int with_table(const int *index), first_entry(const int *value), answers_in_flags(const int *value);
extern int (*const second_entry)(const int *value);
__asm__(".text; .p2align 4; with_table: .cfi_startproc\n"
	"movslq (%rdi), %rax; lea 1f(%rip), %rdx; movzbl (%rdx,%rax), %eax; ret\n"
	"1: .byte 0x90, 0x50, 0x58, 0x51, 0x59, 0x52, 0x5a; .cfi_endproc\n"
	".p2align 4; first_entry: .cfi_startproc; add $4, %rdi\n"
	"2: mov (%rdi), %eax; add %eax, %eax; ret; .cfi_endproc\n"
	".p2align 4; 3: .cfi_startproc; cmpl $9, (%rdi); mov 4(%rdi), %r11d; ret; .cfi_endproc\n"
	".p2align 4; answers_in_flags: .cfi_startproc; mov $5, %r10d; call 3b\n"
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

int main(int argc, char **argv)
{
	return run_hazard(&(struct hazard){ "all", assembly }, 1, argc, argv);
}
