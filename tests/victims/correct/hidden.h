/* hidden.h - keeps the compiler from working out a correct program's result. */
#ifndef CORRECT_HIDDEN_H
#define CORRECT_HIDDEN_H

#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline)) static

/* The value, of which the compiler then knows nothing, nor of any memory. */
#define HIDDEN(value)                                              \
	({                                                         \
		__typeof__((value) + 0) hidden_ = (value);         \
		__asm__ volatile("" : "+r"(hidden_) : : "memory"); \
		hidden_;                                           \
	})

/* Also makes a branch of its condition. */
#define EXPECT(condition)                                       \
	do {                                                    \
		if (!(condition)) {                             \
			printf("line %d is false\n", __LINE__); \
			exit(EXIT_FAILURE);                     \
		}                                               \
	} while (0)

#endif
