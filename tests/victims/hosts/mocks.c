/* A unit test that mocks system functions, and counts their calls. Its bug is a leak. */
#include <stdio.h>
#include <stdlib.h>

static int calls;

#define MOCK(name)         \
	long name(void)    \
	{                  \
		calls++;   \
		return -1; \
	}

MOCK(clock_gettime)
MOCK(flock)
MOCK(getpid)
MOCK(madvise)
MOCK(mprotect)
MOCK(munmap)
MOCK(syscall)

int main(int argc, char **argv)
{
	(void)argv;
	for (size_t size = 1; size < 1000000; size *= 2)
		free(malloc(size));

	void *volatile block = malloc(24); /* @lose */
	if (argc < 2)
		free(block);
	block = NULL;
	printf("%d calls\ndone\n", calls);
	return 0;
}
