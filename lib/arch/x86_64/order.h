/* order.h - the order in which other threads see plain loads and stores.
 *
 * x86-64 keeps loads in order, and stores too, so only the compiler needs holding back.
 */
#ifndef FP_ARCH_ORDER_H
#define FP_ARCH_ORDER_H

#include "lib/base/base.h"

/* Accesses before this point take effect before any store after it. */
#define FP_ORDER_STORES() FP_COMPILER_BARRIER()
/* Loads before this point take effect before any access after it. */
#define FP_ORDER_LOADS() FP_COMPILER_BARRIER()

/* In a loop that waits for another thread. */
#define FP_SPIN_PAUSE() __builtin_ia32_pause()

#endif
