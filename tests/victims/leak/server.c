/* usage: server leak|grow|damage|clean. Serves its standard input a line at a time while other
 * threads wait and allocate, and aborts if any of its calls is interrupted. */
#include "cases.h"

#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

struct entry {
	struct entry *next;
	char text[56];
};

static struct entry *volatile cache;

static void leak(void)
{
	cache = calloc(1, sizeof(*cache)); /* @leak */
	cache = NULL;
}

static void grow(void)
{
	struct entry *entry = calloc(1, sizeof(*entry)); /* @grow */

	entry->next = cache;
	cache = entry;
}

static void damage(void)
{
	cache = malloc(5); /* @damage */
	((volatile char *)cache)[5] = 0;
}

static void clean(void)
{
	free(malloc(1));
}

static void *churn(void *unused)
{
	for (;;) {
		for (int i = 0; i < 100; i++)
			clean();
		require(nanosleep(&(struct timespec){ .tv_nsec = 100000 }, NULL) == 0);
	}
}

static void *idle(void *unused)
{
	struct epoll_event event;

	epoll_wait(epoll_create1(0), &event, 1, -1);
	abort();
}

int main(int argc, char **argv)
{
	static const struct victim_case cases[] = { CASE(leak), CASE(grow), CASE(damage),
						    CASE(clean) };
	pthread_t thread;
	char request;

	pthread_create(&thread, NULL, churn, NULL);
	pthread_create(&thread, NULL, idle, NULL);
	for (;;) {
		dprintf(STDOUT_FILENO, "%d\n", getpid());
		require(poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, -1) == 1);
		if (read(STDIN_FILENO, &request, 1) != 1)
			return 0;
		RUN_CASE(cases, argv[1]);
	}
}
