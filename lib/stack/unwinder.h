/* unwinder.h - keep libunwind from disturbing the program.
 *
 * Left alone it allocates from the heap that we are inside, opens a pipe whose descriptors it goes
 * on using after the program has closed them, and masks signals four times for each step. Between
 * these two calls it does none of that; a program's own use of libunwind is unchanged.
 * They preserve errno. The caller holds the stack lock.
 */
#ifndef FP_STACK_UNWINDER_H
#define FP_STACK_UNWINDER_H

#include <libunwind.h>

void fp_unwinder_enter(void);
void fp_unwinder_leave(void);

#endif
