/* input.h - the same pseudo-random input on every run, for C and C++. */
#ifndef BENCH_INPUT_H
#define BENCH_INPUT_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORD_SIZE = 16, VOCABULARY_BITS = 15 };

/* The program's only argument, to which its work is about proportional. */
static inline int size_argument(int argc, char **argv)
{
	int size = argc == 2 ? (int)strtol(argv[1], NULL, 10) : 0;

	if (size <= 0) {
		fprintf(stderr, "usage: %s SIZE\n", argv[0]);
		exit(EXIT_FAILURE);
	}
	return size;
}

/* Knuth's 64-bit linear congruential generator, whose high bits are the good ones. */
static inline unsigned next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (unsigned)(*state >> 33);
}

/* For one thread only. */
static inline unsigned random_below(unsigned limit)
{
	static uint64_t state;

	return next_random(&state) % limit;
}

/* Valid until the next call. As in real text, a word's frequency falls with its rank. */
static inline const char *random_word(void)
{
	static char word[WORD_SIZE];
	uint64_t rank = random_below(2U << random_below(VOCABULARY_BITS));
	unsigned length = 2 + next_random(&rank) % 11;

	for (unsigned i = 0; i < length; i++)
		word[i] = (char)('a' + next_random(&rank) % 26);
	word[length] = '\0';
	return word;
}

#endif
