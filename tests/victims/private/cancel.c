/* Cancels a thread inside read(), so that libgcc_s arrives late and unwinds through fencepost. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int ends[2];

static void say_goodbye(const int *unused)
{
	(void)unused;
	puts("cleaned up");
}

static void *wait_for_input(void *block)
{
	__attribute__((cleanup(say_goodbye))) int unused = 0;

	pthread_cancel(pthread_self());
	read(ends[0], block, 8);
	return NULL;
}

int main(void)
{
	char *block = malloc(8);
	pthread_t thread;

	pipe(ends);
	pthread_create(&thread, NULL, wait_for_input, block);
	pthread_join(thread, NULL);
	free(block);
	return 0;
}
