/* stub.h - jumps to functions that are looked up by name at their first call.
 *
 * The first call keeps the integer arguments only.
 */
#ifndef FP_ARCH_STUB_H
#define FP_ARCH_STUB_H

/* Defines function, which jumps through pointer. That is a variable, and may be called as well. */
#define FP_STUB(function, pointer, name)                           \
	__asm__(".pushsection .text\n"                             \
		".balign 8\n"                                      \
		".globl " #function ", " #pointer "\n"             \
		".hidden " #function ", " #pointer "\n"            \
		".type " #function ", @function\n" #function ":\n" \
		".cfi_startproc\n"                                 \
		"jmp *" #pointer "(%rip)\n"                        \
		"1: lea " #pointer "(%rip), %r11\n"                \
		"lea 2f(%rip), %r10\n"                             \
		"jmp fp_stub_bind\n"                               \
		".cfi_endproc\n"                                   \
		"2: .asciz \"" #name "\"\n"                        \
		".data\n"                                          \
		".balign 8\n" #pointer ": .quad 1b\n"              \
		".popsection")

/* Once in the file that holds the stubs. lookup is a void *(const char *name). */
#define FP_STUB_BINDER(lookup)                                            \
	__asm__(".pushsection .text\n"                                    \
		"fp_stub_bind:\n"                                         \
		".cfi_startproc\n"                                        \
		".irp saved, rax, rdi, rsi, rdx, rcx, r8, r9, r11, r11\n" \
		"push %\\saved\n"                                         \
		".cfi_adjust_cfa_offset 8\n"                              \
		".endr\n"                                                 \
		"mov %r10, %rdi\n"                                        \
		"call " #lookup "\n"                                      \
		"mov %rax, %r10\n"                                        \
		".irp saved, r11, r11, r9, r8, rcx, rdx, rsi, rdi, rax\n" \
		"pop %\\saved\n"                                          \
		".cfi_adjust_cfa_offset -8\n"                             \
		".endr\n"                                                 \
		"mov %r10, (%r11)\n"                                      \
		"jmp *%r10\n"                                             \
		".cfi_endproc\n"                                          \
		".popsection")

#endif
