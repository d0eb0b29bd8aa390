/* early.c - a library whose constructor registers exit and fork handlers that use the heap. */
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

/* Disguised, so that a scan before release() would call the blocks lost. */
static uintptr_t for_handler, for_destructor;

static void release(int status, void *disguised)
{
	(void)status;
	free((void *)~*(uintptr_t *)disguised);
}

static void allocate(void)
{
	free(malloc(1 << 20));
}

__attribute__((constructor)) static void start(void)
{
	for_handler = ~(uintptr_t)malloc(40);
	for_destructor = ~(uintptr_t)malloc(50);
	on_exit(release, &for_handler);
	pthread_atfork(allocate, allocate, allocate);
}

__attribute__((destructor)) static void stop(void)
{
	release(0, &for_destructor);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
