/* twins.h - cases whose victim is correct, unless it is given the further argument "bug". */
#ifndef TESTS_TWINS_H
#define TESTS_TWINS_H

#include "tests/support/harness.h"

#include <string.h>

/* The victim has its native output and ending, and a clean verdict. */
const struct run *assert_as_native(const char *victim, const char *options);

/* A row for check_twins(). With a kind, the bug must yield one finding, unless it is repeated, at
 * the marker if there is one; and the program must go on to print "done". */
struct twins {
	const char *victim, *kind, *at, *options;
	bool advisory, repeated;
};
void check_twins(void **state);

/* Sorts lines that name calls. A report may name one as the source does, so variants count as their
 * plain function. */
const char *sorted_calls(const char *calls);

#endif
