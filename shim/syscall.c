/* syscall.c - the entry point of syscall(). A wait made through it must outlast a leak scan, and an
 * exit must get one. */
#include "lib/arch/x86_64/syscall.h"

FP_SYSCALL(fp_libc_syscall, fp_shim_exit);
