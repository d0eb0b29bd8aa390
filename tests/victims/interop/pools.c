/* Accesses in pools of <fencepost.h>. Each case is correct unless a second argument follows. */
#include "tests/victims/api/cases.h"

#include <fencepost.h>
#include <stdint.h>
#include <stdlib.h>

enum { SLOT = 32, SLOTS = 16, SIZE = 21 };

static int bug;
static fencepost_pool_t pool;
static char *arena, *spare, *unused;
static volatile char sink;

static NOINLINE void open_pool(char *memory)
{
	pool = fencepost_pool_create("nodes");
	arena = unused = memory;
}

static NOINLINE void push(char *slot)
{
	memset(slot, 0xEE, SIZE);
	*(char **)slot = spare;
	spare = slot;
}

static NOINLINE char *take(void)
{
	char *slot = spare ? spare : unused;

	if (spare)
		spare = *(char **)slot;
	else
		unused += SLOT;
	slot[0] = 0;
	fencepost_pool_alloc(pool, slot, SIZE); /* @take */
	return slot;
}

static NOINLINE void give(char *slot)
{
	fencepost_pool_free(pool, slot); /* @give */
	push(slot);
}

static NOINLINE void write_at_end(void)
{
	char *object = take();

	object[SIZE - 1 + bug] = 1; /* @overflow @static-overflow */
	give(object);
}

static void overflow(void)
{
	open_pool(malloc((size_t)SLOT * SLOTS));
	write_at_end();
}

static void static_overflow(void)
{
	static char memory[SLOT * SLOTS] __attribute__((aligned(16)));

	open_pool(memory);
	write_at_end();
}

static void copy(void)
{
	open_pool(malloc((size_t)SLOT * SLOTS));

	char *object = take();
	memcpy(object, "twenty-one characters", SIZE + bug); /* @copy */
	give(object);
}

static void late(void)
{
	size_t length = 0;

	open_pool(malloc((size_t)SLOT * SLOTS));

	char *first = take(), *second = take();
	give(first);
	give(second);
	for (const char *slot = spare; slot; slot = *(char *const *)slot)
		length++;
	show(length);
	second = take();
	sink = (bug ? first : second)[0]; /* @late */
	give(second);
}

/* The pool and its client in one function, as after inlining, with indexes for links. */
static void inlined(void)
{
	volatile char *memory = arena = malloc((size_t)SLOT * SLOTS);

	pool = fencepost_pool_create("nodes");
	for (int round = 0; round < 3; round++) {
		fencepost_pool_alloc(pool, arena, SIZE);
		memory[SIZE - 1] = 1;
		*(volatile size_t *)(memory + SLOT - sizeof(size_t)) = SIZE;
		fencepost_pool_free(pool, arena);
		*(volatile uint32_t *)memory = 1;
		show(*(volatile uint32_t *)memory);
	}
	if (bug)
		sink = memory[SIZE - 1]; /* @inlined */
}

static NOINLINE char *take_with_header(void)
{
	char *object = unused + sizeof(uint32_t) * 2;

	((uint32_t *)object)[-1] = SIZE;
	unused += SLOT;
	fencepost_pool_alloc(pool, object, SIZE);
	return object;
}

static void header(void)
{
	open_pool(malloc((size_t)SLOT * SLOTS));

	char *first = take_with_header(), *second = take_with_header();
	show(((uint32_t *)second)[-1]);
	first[SIZE - 1 + bug] = 1; /* @header */
	fencepost_pool_destroy(pool);
}

static void reuse(void)
{
	open_pool(malloc((size_t)SLOT * SLOTS));
	give(take());
	memset(arena, 0, (size_t)SLOT * SLOTS);
	spare = NULL;
	give(take());
	if (!bug)
		fencepost_pool_destroy(pool);
	arena[SLOT + 9] = 1; /* @reuse */
}

static const struct victim_case cases[] = {
	{ "overflow", overflow }, { "static-overflow", static_overflow },
	{ "copy", copy },	  { "late", late },
	{ "inlined", inlined },	  { "header", header },
	{ "reuse", reuse },
};

int main(int argc, char **argv)
{
	bug = argc > 2;
	return RUN_NAMED(cases, argv[1]);
}
