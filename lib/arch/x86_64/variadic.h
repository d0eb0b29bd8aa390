/* variadic.h - variadic entry points that leave no frame of their own. */
#ifndef FP_ARCH_VARIADIC_H
#define FP_ARCH_VARIADIC_H

/* The function to jump to with the same arguments; or NULL, and the result to return. */
struct fp_onward {
	void *function;
	long result;
};

/* Exports name, which first calls prepare, a struct fp_onward (va_list) that is given every
 * argument, the named ones too. C cannot pass on a variable list to anything but a va_list form.
 *
 * The frame is the ABI's register save area, then al at 176 and the va_list at 184. */
#define FP_FORWARD_VARIADIC(name, prepare)                 \
	__asm__(".pushsection .text\n"                     \
		".globl " #name "\n"                       \
		".type " #name ", @function\n" #name ":\n" \
		".cfi_startproc\n"                         \
		"endbr64\n"                                \
		"sub $216, %rsp\n"                         \
		".cfi_adjust_cfa_offset 216\n"             \
		".set .Lat, 0\n"                           \
		".irp saved, rdi, rsi, rdx, rcx, r8, r9\n" \
		"mov %\\saved, .Lat(%rsp)\n"               \
		".set .Lat, .Lat + 8\n"                    \
		".endr\n"                                  \
		".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"         \
		"movups %xmm\\n, 48 + 16 * \\n(%rsp)\n"    \
		".endr\n"                                  \
		"mov %rax, 176(%rsp)\n"                    \
		"lea 184(%rsp), %rdi\n"                    \
		"movl $0, (%rdi)\n"                        \
		"movl $48, 4(%rdi)\n"                      \
		"lea 224(%rsp), %rax\n"                    \
		"mov %rax, 8(%rdi)\n"                      \
		"mov %rsp, 16(%rdi)\n"                     \
		"call " #prepare "\n"                      \
		"mov %rax, %r11\n"                         \
		"test %r11, %r11\n"                        \
		"mov %rdx, %rax\n"                         \
		"cmovnz 176(%rsp), %rax\n"                 \
		".set .Lat, 0\n"                           \
		".irp saved, rdi, rsi, rdx, rcx, r8, r9\n" \
		"mov .Lat(%rsp), %\\saved\n"               \
		".set .Lat, .Lat + 8\n"                    \
		".endr\n"                                  \
		".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"         \
		"movups 48 + 16 * \\n(%rsp), %xmm\\n\n"    \
		".endr\n"                                  \
		"lea 216(%rsp), %rsp\n"                    \
		".cfi_adjust_cfa_offset -216\n"            \
		"jz 1f\n"                                  \
		"jmp *%r11\n"                              \
		"1: ret\n"                                 \
		".cfi_endproc\n"                           \
		".size " #name ", . - " #name "\n"         \
		".popsection")

#endif
