/* kernel.h - check the pointers of a system call against a table of what each call does with them.
 *
 * The kernel does not fault on a guard page: it fails the call with EFAULT. Context: as call.h.
 */
#ifndef FP_DETECT_CALL_KERNEL_H
#define FP_DETECT_CALL_KERNEL_H

#include "lib/detect/call/call.h"

#define FP_SYSTEM_ARGUMENTS 6

enum fp_argument_use {
	FP_ARGUMENT_VALUE, /* no pointer */
	FP_ARGUMENT_STRING,
	FP_ARGUMENT_READ,
	FP_ARGUMENT_WRITTEN,
	FP_ARGUMENT_OFFERED, /* the result says how many of its elements were written */
	FP_ARGUMENT_BITS,    /* a set of as many bits as count says, read and written */
	FP_ARGUMENT_MASK,    /* of signals, to wait under */
	FP_ARGUMENT_UNKNOWN  /* depends on the request, and may be no pointer at all */
};

struct fp_argument {
	uint16_t size; /* of one element */
	uint8_t use;   /* enum fp_argument_use */
	uint8_t count; /* the argument that holds their number, counted from 1; 0 if there is one */
};

struct fp_call_signature {
	struct fp_argument arguments[FP_SYSTEM_ARGUMENTS];
};

/* For functions whose arguments are those of no system call. They follow the SYS_* numbers. */
enum { FP_CALL_GETENTROPY = 512, FP_CALL_COUNT };

/* NULL if the call takes no pointer that is checked. */
const struct fp_call_signature *fp_call_signature_of(long number);

/* Makes the call with these arguments, and returns its result: -1 and errno on failure. */
typedef long fp_system_caller(const long *arguments, void *context);

/* Reports what is wrong with the arguments, and has make call with stand-ins for those. */
long fp_call_kernel(struct fp_call *call, long number, long *arguments, fp_system_caller *make,
		    void *context);

#endif
