/* hazard.h - what the programs in this folder share. Each takes a case's name, and perhaps "bug".
 * The case prints what it would natively, and then reads past a block if it is told to. */
#ifndef TESTS_HAZARD_H
#define TESTS_HAZARD_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_attribute(noclone)
#define APART __attribute__((noinline, noclone))
#else
#define APART __attribute__((noinline))
#endif
enum { SKIPPED = 77 };

struct hazard {
	const char *name;
	void (*run)(void);
};

/* No guard page or fence can show it. */
static APART int read_at(volatile int offset)
{
	volatile unsigned char *block = (volatile unsigned char *)calloc(1, 13);
	int value = block[offset]; /* @past */

	free((void *)block);
	return value;
}

static int run_hazard(const struct hazard *hazard, size_t count, int argc, char **argv)
{
	setvbuf(stdout, NULL, _IONBF, 0);
	for (size_t left = count - 1; left && strcmp(hazard->name, argv[1]) != 0; left--)
		hazard++;
	read_at(0);
	hazard->run();
	read_at(argc > 2 && strcmp(argv[2], "bug") == 0 ? 13 : 12);
	return 0;
}

#endif
