/* Reads past a block in a loop. Usage: hot TURNS [write|caller], where the word adds a second bug
 * once the first has become routine. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 24 };

static volatile char *block;

static char peek(void)
{
	return block[SIZE]; /* @read */
}

static void turn(bool writes)
{
	char seen = peek();

	if (writes)
		block[SIZE] = seen; /* @write */
}

static void known_caller(long turns, bool writes_at_last)
{
	for (long i = 1; i <= turns; i++)
		turn(writes_at_last && i == turns);
}

/* Its frame is like that of known_caller(), so only the return address tells the two apart. */
static void other_caller(long turns, bool writes_at_last)
{
	for (long i = 1; i <= turns; i++)
		turn(writes_at_last && i == turns);
}

int main(int argc, char **argv)
{
	const char *bug = argc > 2 ? argv[2] : "";

	block = calloc(1, SIZE);
	known_caller(strtol(argv[1], NULL, 10), strcmp(bug, "write") == 0);
	if (strcmp(bug, "caller") == 0)
		other_caller(1, false);
	free((void *)block);
	return 0;
}
