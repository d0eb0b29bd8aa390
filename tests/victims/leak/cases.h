/* A victim with many cases: its first argument names one. */
#ifndef VICTIMS_LEAK_CASES_H
#define VICTIMS_LEAK_CASES_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))
#define CASE(function)              \
	{                           \
#function, function \
	}
#define RUN_CASE(cases, name) run_case(cases, sizeof(cases) / sizeof(*(cases)), name)

struct victim_case {
	const char *name;
	void (*run)(void);
};

static void run_case(const struct victim_case *cases, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++) {
		if (strcmp(cases[i].name, name) == 0) {
			cases[i].run();
			return;
		}
	}
	abort();
}

static void require(int condition)
{
	if (!condition)
		abort();
}

#endif
