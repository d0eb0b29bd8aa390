/* start.h - connect the heap to its detectors and controls when it is first used. */
#ifndef FP_MALLOC_START_H
#define FP_MALLOC_START_H

#include "lib/heap/thread.h"

/* As fp_thread_enter(). */
struct fp_thread *fp_malloc_enter(void);

#endif
