/* plugin.c - a library with code that runs while it is being loaded. */
#include <stdlib.h>

static __thread int turns[4];
int start;

static int doubled(const int *value)
{
	return value[0] * 2;
}

static void *choose(void)
{
	return doubled;
}

static int chosen(const int *value) __attribute__((ifunc("choose")));

__attribute__((constructor)) static void prepare(void)
{
	volatile int *block = calloc(3, sizeof(int));

	start = block[getenv("PLUGIN_BUG") ? 3 : 2] * 0 + 5; /* @constructor */
	free((void *)block);
}

/* A thread-local variable's descriptor is called with all these live in scratch registers. */
int work(const int *value)
{
	int a = value[0] * 3, b = value[1] * 5, c = value[0] ^ value[1];

	turns[c % 4] += a;
	return turns[value[0] % 4] + a * b + c + start + chosen(value);
}
