/* syscall.h - an entry point for syscall() that tells a signal handler which call is being made. */
#ifndef FP_ARCH_SYSCALL_H
#define FP_ARCH_SYSCALL_H

#include "lib/base/base.h"

/* Lies just below the stack pointer, where neither glibc's syscall() nor a signal writes. */
struct fp_syscall_note {
	uintptr_t seal; /* the complement of the return address */
	uintptr_t number;
};

/* Defines a function like syscall(), which leaves the note and jumps through the pointer real.
 * Having no frame, it is as safe as glibc's for vfork and clone. */
#define FP_NOTED_SYSCALL(name, real)                       \
	long name(long number, ...) FP_HIDDEN;             \
	__asm__(".pushsection .text\n"                     \
		".globl " #name "\n"                       \
		".hidden " #name "\n"                      \
		".type " #name ", @function\n" #name ":\n" \
		".cfi_startproc\n"                         \
		"endbr64\n"                                \
		"mov %rdi, -8(%rsp)\n"                     \
		"mov (%rsp), %rax\n"                       \
		"not %rax\n"                               \
		"mov %rax, -16(%rsp)\n"                    \
		"jmp *" #real "(%rip)\n"                   \
		".cfi_endproc\n"                           \
		".size " #name ", . - " #name "\n"         \
		".popsection")

#endif
