/* paths.h - build call stacks to order, for the tests of lib/stack/. */
#ifndef TESTS_PATHS_H
#define TESTS_PATHS_H

#include "lib/stack/stack.h"

/* In so many rounds a stack is walked, remembered and then recognised. */
enum { ROUNDS = 40 };

/* After a call, it also keeps the call from becoming a jump. */
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")

/* A path is a number whose digits, lowest first, pick the frames on the way to the leaf. */
enum { LEAF, PLAIN, TWIN, ALLOCA, ALIGNED, ALIGNED_ALLOCA, SIGNAL, DIGIT };
#define PATH(outer, middle, inner) ((DIGIT * (inner) + (middle)) * DIGIT + (outer))

extern void (*leaf)(void);
void descend(uint64_t path);
/* Installs the handler of SIGUSR1 that SIGNAL needs, with these SA_* flags. */
void prepare_signal_frames(int flags);

/* Stores its caller's stack in last. */
void capture(void);
extern _Thread_local fp_stack_id last;

size_t depth_of(fp_stack_id id);

#endif
