/* syscall.c - the entry point of syscall(). A wait made through it must outlast a leak scan, an
 * exit must get one, and we must learn of a seccomp filter. */
#include "lib/arch/x86_64/syscall.h"

FP_SYSCALL(fp_libc_syscall, fp_shim_exit, fp_shim_may_filter);
