/* edges clean|bug: makes accesses of each size at each offset near the ends of blocks, leaving out
 * the bad ones unless bug. Prints how many bad ones it made. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REACH = 16, WIDEST = 64 };

/* Without unwind tables, so unchecked. A store then puts back what was there. */
void peek(void *to, const void *from, size_t size);
__asm__(".text\npeek: mov %rdx, %rcx; rep movsb; ret");

#define WIDTH(size, move, reg)                                                              \
	static void load##size(const char *at, const char *old)                             \
	{                                                                                   \
		__asm__ volatile(move " (%0), " reg : : "r"(at), "r"(old) : "rax", "xmm0"); \
	}                                                                                   \
	static void store##size(const char *at, const char *old)                            \
	{                                                                                   \
		__asm__ volatile(move " (%1), " reg "; " move " " reg ", (%0)"              \
				 :                                                          \
				 : "r"(at), "r"(old)                                        \
				 : "rax", "xmm0", "memory");                                \
	}
WIDTH(1, "mov", "%%al")
WIDTH(2, "mov", "%%ax")
WIDTH(4, "mov", "%%eax")
WIDTH(8, "mov", "%%rax")
WIDTH(16, "movups", "%%xmm0")
WIDTH(32, "vmovups", "%%ymm0")
WIDTH(64, "vmovups", "%%zmm0")

#define ROW(size)                               \
	{                                       \
		size,                           \
		{                               \
			load##size, store##size \
		}                               \
	}
static const struct width {
	long size;
	void (*access[2])(const char *at, const char *old);
} widths[] = { ROW(1), ROW(2), ROW(4), ROW(8), ROW(16), ROW(32), ROW(64) };

static bool bug;
static long bad_accesses;

static void sweep(char *block, long size, bool freed, const struct width *width, bool stores)
{
	for (long offset = -REACH; offset < size + REACH; offset++) {
		long end = offset + width->size;
		bool inside = !freed && offset >= 0 && end <= size;
		/* An aligned load of a word or more may be partly outside. */
		bool excused = !freed && !stores && width->size >= 4 &&
			       (uintptr_t)(block + offset) % width->size == 0 && offset < size &&
			       end > 0;
		char old[WIDEST];

		if (!inside && !excused &&
		    (!bug || end > size + REACH + (offset < size ? WIDEST : 0)))
			continue;
		bad_accesses += !inside && !excused;
		peek(old, block + offset, (size_t)width->size);
		width->access[stores](block + offset, old);
	}
}

/* Each block has a stack of its own, since a finding is counted only so often. */
static void try_sizes(const long *size, size_t width_count)
{
	char *block = calloc(1, (size_t)*size);

	for (int freed = 0; freed < 2; freed++) {
		for (size_t i = 0; i < 2 * width_count; i++)
			sweep(block, *size, freed, &widths[i / 2], i % 2);
		if (!freed)
			free(block);
	}
	if (size[1])
		try_sizes(size + 1, width_count);
}

int main(int argc, char **argv)
{
	static const long sizes[] = { 1,  2,  3,  4,  5,  6,  7,  8,  9,   13,	15, 16,
				      17, 24, 31, 32, 33, 63, 64, 65, 130, 255, 0 };

	bug = argc > 1 && strcmp(argv[1], "bug") == 0;
	try_sizes(sizes, __builtin_cpu_supports("avx512f") ? 7
			 : __builtin_cpu_supports("avx")   ? 6
							   : 5);
	printf("%ld\n", bad_accesses);
	return 0;
}
