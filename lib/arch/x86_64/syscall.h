/* syscall.h - an entry point for syscall() that tells a signal handler which call is being made. */
#ifndef FP_ARCH_SYSCALL_H
#define FP_ARCH_SYSCALL_H

#include <stdint.h>
#include <sys/syscall.h>

/* Lies just below the stack pointer, where neither glibc's syscall() nor a signal writes. */
struct fp_syscall_note {
	uintptr_t seal; /* the complement of the return address */
	uintptr_t number;
};

_Static_assert(SYS_exit_group == 231 && SYS_prctl == 157 && SYS_seccomp == 317,
	       "the numbers below");

/* Exports syscall(). It leaves the note and jumps through the pointer real, or for exit_group to
 * the function leave, or for a call that may install a seccomp filter to may_filter. Having no
 * frame, it is as safe as glibc's for vfork and clone. */
#define FP_SYSCALL(real, leave, may_filter)    \
	__asm__(".pushsection .text\n"         \
		".globl syscall\n"             \
		".type syscall, @function\n"   \
		"syscall:\n"                   \
		".cfi_startproc\n"             \
		"endbr64\n"                    \
		"cmp $231, %edi\n"             \
		"je 1f\n"                      \
		"cmp $157, %edi\n"             \
		"je " #may_filter "\n"         \
		"cmp $317, %edi\n"             \
		"je " #may_filter "\n"         \
		"mov %rdi, -8(%rsp)\n"         \
		"mov (%rsp), %rax\n"           \
		"not %rax\n"                   \
		"mov %rax, -16(%rsp)\n"        \
		"jmp *" #real "(%rip)\n"       \
		"1: mov %esi, %edi\n"          \
		"jmp " #leave "\n"             \
		".cfi_endproc\n"               \
		".size syscall, . - syscall\n" \
		".popsection")

#endif
