/* layout.c - programs whose behaviour depends on fills or alignment, with and without a bug. */
// NOLINTBEGIN(clang-analyzer-core.CallAndMessage)
#include <emmintrin.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

struct job {
	long id;
	int retries, priority;
};

static int buggy;

/* Only the job with the id 37 is left incomplete. */
static struct job *new_job(long id)
{
	struct job *job = malloc(sizeof(*job)); /* @job */

	job->id = id;
	job->priority = 1;
	if (!buggy || id != 37)
		job->retries = 0;
	return job;
}

static void branch(void)
{
	int retried = 0;

	for (long id = 0; id < 50; id++) {
		struct job *job = new_job(id);
		retried += job->retries != 0;
		free(job);
	}
	printf("%d retried\n", retried);
}

static void to_file(void)
{
	struct job *job = new_job(37);
	FILE *file = fopen("job.txt", "w");

	fprintf(file, "%d\n", job->retries);
	fclose(file);
	free(job);
}

static void to_socket(void)
{
	struct job *job = new_job(37);
	int ends[2];

	socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
	send(ends[0], job, sizeof(*job), 0);
	free(job);
}

static void with_pid(void)
{
	printf("process %d\n", getpid());
}

static void read_name(void)
{
	char *name = strdup("sesame"); /* @name */

	printf("%d\n", name[buggy ? 7 : 6] == '!'); /* @past */
	free(name);
}

static void tagged(void)
{
	read_name();

	uintptr_t word = (uintptr_t)calloc(1, 13) | 1;
	char *text = (char *)(word & ~(uintptr_t)7);
	puts(text);
	free(text);
}

static void vector(void)
{
	__m128i *block = malloc(24);

	_mm_store_si128(block, _mm_setzero_si128());
	free(block);
}

static void rounding(void)
{
	char *block = malloc(100);
	volatile char *aligned = block + -(uintptr_t)block % 16;

	for (int i = 0; i < 100; i++)
		aligned[i] = 0;
	free(block);
}

static void spinning(void)
{
	char *block = malloc(3);

	while ((uintptr_t)block % 2)
		pause();
	free(block);
}

static void timed(void)
{
	double *load = malloc(sizeof(*load)); /* @load */
	struct timespec now;
	double copy;

	if (!buggy)
		*load = 1;
	copy = *load + 1; // NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult)
	clock_gettime(CLOCK_MONOTONIC, &now);
	printf("%.0f (%ld ns)\n", copy, now.tv_nsec);
	free(load);
}

static void decide(void)
{
	struct job *job = new_job(37);

	if (job->retries) // NOLINT(clang-analyzer-core.uninitialized.Branch)
		puts("retried");
	free(job);
}

static void decide_and_write(void)
{
	decide();
	to_socket();
}

/* Only its first run ends. */
static void once(void)
{
	if (!fopen("ran", "wx"))
		pause();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "branch", branch },	     { "file", to_file },      { "socket", to_socket },
		{ "pid", with_pid },	     { "name", read_name },    { "tagged", tagged },
		{ "vector", vector },	     { "rounding", rounding }, { "spinning", spinning },
		{ "timed", timed },	     { "once", once },	       { "decide", decide },
		{ "both", decide_and_write }
	};

	buggy = argc > 2;
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) == 0) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
// NOLINTEND(clang-analyzer-core.CallAndMessage)
