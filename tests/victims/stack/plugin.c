/* A plugin. Its variants differ in their names and frame sizes, and not in their addresses. */
#include <stdlib.h>

#ifndef MAKE
#define MAKE make_first
#define FRAME 256
#endif

static void *MAKE(void)
{
	volatile char frame[FRAME];

	frame[0] = 0;
	return frame[0] ? NULL : malloc(24); /* @make */
}

void *(*volatile maker)(void) = MAKE;

void *plugin_make(void)
{
	return maker();
}

void plugin_drop(void *block)
{
	free(realloc(block, 100));
}

/* The host has one too. */
const char *whose(void)
{
	return "plugin";
}

const char *plugin_ask(void)
{
	return whose();
}
