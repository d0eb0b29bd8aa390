/* forward.h - entry points that must leave no frame of their own. */
#ifndef FP_ARCH_FORWARD_H
#define FP_ARCH_FORWARD_H

/* Exports name, a function of up to three integer arguments. It calls prepare with them, and jumps
 * to the function that prepare returns, which thus sees the program as its caller. C cannot promise
 * such a tail call. */
#define FP_FORWARD(name, prepare)                          \
	__asm__(".pushsection .text\n"                     \
		".globl " #name "\n"                       \
		".type " #name ", @function\n" #name ":\n" \
		".cfi_startproc\n"                         \
		"endbr64\n"                                \
		".irp argument, rdi, rsi, rdx\n"           \
		"push %\\argument\n"                       \
		".cfi_adjust_cfa_offset 8\n"               \
		".endr\n"                                  \
		"call " #prepare "\n"                      \
		".irp argument, rdx, rsi, rdi\n"           \
		"pop %\\argument\n"                        \
		".cfi_adjust_cfa_offset -8\n"              \
		".endr\n"                                  \
		"jmp *%rax\n"                              \
		".cfi_endproc\n"                           \
		".size " #name ", . - " #name "\n"         \
		".popsection")

#endif
