/* page.h - the sizes of pages and of addresses. */
#ifndef FP_ARCH_PAGE_H
#define FP_ARCH_PAGE_H

#include "lib/base/base.h"

#define FP_PAGE ((size_t)4096)
#define FP_HUGE_PAGE (2 * FP_MIB)
#define FP_ADDRESS_BITS 47
/* The bits of a pointer below any tag, which interpreters and lock-free lists keep above them. */
#define FP_ADDRESS_MASK (((uintptr_t)1 << (FP_ADDRESS_BITS + 1)) - 1)

#endif
