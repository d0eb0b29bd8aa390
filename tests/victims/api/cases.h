/* cases.h - what the victims of the API tests share. Valid C and C++. */
#ifndef VICTIMS_API_CASES_H
#define VICTIMS_API_CASES_H

#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

struct victim_case {
	const char *name;
	void (*run)(void);
};

/* Prints a result, and a space. */
static inline void show(size_t value)
{
	printf("%zu ", value);
}

static inline int run_named(const struct victim_case *cases, size_t count, const char *name)
{
	for (size_t i = 0; name && i < count; i++) {
		if (strcmp(cases[i].name, name) == 0) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}

#define RUN_NAMED(cases, name) run_named(cases, sizeof(cases) / sizeof(*(cases)), name)

#endif
