/* crt.h - the flags, memory states and dumps of the Visual C++ debug heap. */
#ifndef FP_API_CRT_H
#define FP_API_CRT_H

#include <fencepost/crtdbg.h>

extern const struct fencepost_crt_calls_ fp_crt_calls;

#endif
