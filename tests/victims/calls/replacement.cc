/* Replaces two operators, which the runtime's others then call. Its blocks are not malloc's. */
#include <cstdio>
#include <cstdlib>
#include <new>

enum { PREFIX = 16 };

void *operator new(size_t size)
{
	char *block = static_cast<char *>(malloc(PREFIX + size));

	printf("new %zu\n", size);
	return block + PREFIX;
}

void operator delete(void *block) noexcept
{
	puts("delete");
	if (block)
		free(static_cast<char *>(block) - PREFIX);
}
