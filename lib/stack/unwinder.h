/* unwinder.h - our own copy of libunwind, kept from disturbing the program.
 *
 * Left alone it would allocate from the heap that we are inside, open a pipe whose descriptors it
 * goes on using after the program has closed them, and mask signals four times for each step.
 * Its calls may change errno. The caller holds the stack lock.
 */
#ifndef FP_STACK_UNWINDER_H
#define FP_STACK_UNWINDER_H

#include "lib/base/base.h"

#include <libunwind.h>

/* Must have succeeded before any call of libunwind. */
bool fp_unwinder_prepare(void);

#endif
