/* own-malloc.c - an allocator to link into a program, in place of the C library's. */
#include <stddef.h>
#include <string.h>

static _Alignas(16) char arena[1 << 20];
static size_t used;

void *malloc(size_t size)
{
	void *block = arena + used;

	used += (size + 16) & ~(size_t)15;
	return block;
}

void free(void *block)
{
}

void *calloc(size_t count, size_t size)
{
	return malloc(count * size);
}

void *realloc(void *old, size_t size)
{
	return old ? memmove(malloc(size), old, size) : malloc(size);
}
