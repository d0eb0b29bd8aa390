/* switch.h - call a function on another stack. */
#ifndef FP_ARCH_SWITCH_H
#define FP_ARCH_SWITCH_H

/* To leave above top: syscall() reads a seventh argument from its caller's frame, whether or not
 * there is one. */
#define FP_STACK_HEADROOM 64

/* top is the end of that stack, aligned to 16. Unwinders find their way back to the caller. */
void fp_call_on_stack(void *argument, void (*function)(void *argument), void *top);

#endif
