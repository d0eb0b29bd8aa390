/* crt_hook.h - tell the program's _CrtSetAllocHook() function of each allocation and free. */
#ifndef FP_API_CRT_HOOK_H
#define FP_API_CRT_HOOK_H

#include <fencepost/crtdbg.h>

/* Returns the previous one. NULL is none. */
_CRT_ALLOC_HOOK fp_crt_set_alloc_hook(_CRT_ALLOC_HOOK hook);
_CRT_ALLOC_HOOK fp_crt_alloc_hook(void);

#endif
