/* libc.c - a stub for each glibc routine that the library both defines and calls. */
#include "lib/arch/x86_64/stub.h"

FP_STUB_BINDER(fp_glibc_address);

#define WRAPPED(name) FP_STUB(__wrap_##name, fp_libc_##name, name);
/* shim/gate.c defines the wrapper, and calls through the pointer. */
#define GATED(name) FP_STUB(fp_ungated_##name, fp_libc_##name, name);
#include "shim/wrapped.inc"
