/* hazard.h - what the programs in this folder share. Each takes a case's name, and perhaps "bug".
 * The case prints what it would natively, and then reads past a block if it is told to. */
#ifndef TESTS_HAZARD_H
#define TESTS_HAZARD_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline, noclone))
enum { SKIPPED = 77 };

struct hazard {
	const char *name;
	void (*run)(void);
};

/* No guard page or fence can show it. */
static APART int read_at(volatile int offset)
{
	volatile char *block = (volatile char *)calloc(1, 13);
	int value = block[offset]; /* @past */

	free((void *)block);
	return value;
}

static int run_hazard(const struct hazard *hazard, char **argv)
{
	setvbuf(stdout, NULL, _IONBF, 0);
	while (strcmp(hazard->name, argv[1]) != 0)
		hazard++;
	read_at(0);
	hazard->run();
	read_at(argv[2] && strcmp(argv[2], "bug") == 0 ? 13 : 12);
	return 0;
}

#endif
