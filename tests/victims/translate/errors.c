/* errors [clean|crash|fork|threads|unset]: one error after another, to be stopped at in gdb. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile int beyond = 1, done;

static APART int read_past(const volatile int *numbers, int count)
{
	int sum = numbers[0];

	sum += numbers[count - 1 + beyond] & 0; /* @first */
	sum += 2;				/* @stepped */
	return sum;
}

static APART int helper(const volatile int *numbers)
{
	return numbers[1] + 1; /* @helper */
}

static APART int between(const volatile int *numbers)
{
	int value = helper(numbers); /* @between */

	return value + numbers[0];
}

static APART void write_past(volatile int *numbers, int count)
{
	numbers[count - 1 + beyond] = 1; /* @second */
}

static void *spin(void *numbers)
{
	while (!done)
		between(numbers);
	return NULL;
}

static APART int run(const char *mode)
{
	int *volatile numbers = calloc(3, sizeof(int)); /* @allocated */
	pthread_t thread = 0;

	if (strcmp(mode, "threads") == 0)
		pthread_create(&thread, NULL, spin, numbers);
	between(numbers);

	int sum = read_past(numbers, 3);
	sum += between(numbers);
	write_past(numbers, 3);
	done = 1;
	if (strcmp(mode, "threads") == 0)
		pthread_join(thread, NULL);
	free(numbers);
	if (beyond)
		free(numbers);	      /* @third NOLINT(clang-analyzer-unix.Malloc) */
	printf("finished %d\n", sum); /* @after */
	return 0;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	beyond = strcmp(mode, "clean") != 0;
	if (strcmp(mode, "crash") == 0)
		return *(volatile int *)(long)(beyond + 8); /* @crash */
	if (strcmp(mode, "unset") == 0) {
		volatile int *fresh = malloc(sizeof(int));

		if (*fresh > 3) /* @unset NOLINT(clang-analyzer-core.*) */
			puts("large");
		free((void *)fresh);
		return 0;
	}
	if (strcmp(mode, "fork") == 0 && fork() != 0)
		return wait(NULL) < 0;
	return run(mode);
}
