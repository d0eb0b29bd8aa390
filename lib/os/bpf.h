/* bpf.h - run a classic BPF program, as the kernel runs a seccomp filter. */
#ifndef FP_OS_BPF_H
#define FP_OS_BPF_H

#include "lib/base/base.h"

#include <linux/filter.h>
#include <linux/seccomp.h>

/* Returns the program's result. One that the kernel would refuse may give SECCOMP_RET_KILL. */
uint32_t fp_bpf_run(const struct sock_filter *code, size_t length, const struct seccomp_data *data);

#endif
