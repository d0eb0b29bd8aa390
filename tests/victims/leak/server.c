/* usage: server leak|grow|damage|clean. Serves its standard input a line at a time while other
 * threads wait and allocate, and aborts if any of its calls is interrupted. */
#include "cases.h"

#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

struct entry {
	struct entry *next;
	char text[56];
};

enum way { EPOLL_WAIT, EPOLL_PWAIT, SELECT, PSELECT, READ, RECVFROM, SLEEP, WAYS };

static int ends[2];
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
	(void)unused;
	for (;;) {
		for (int i = 0; i < 100; i++)
			clean();
		require(nanosleep(&(struct timespec){ .tv_nsec = 100000 }, NULL) == 0);
	}
}

static void *idle(void *way)
{
	struct epoll_event event;
	struct timeval long_time = { .tv_sec = 1000 };

	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &long_time, sizeof(long_time));
	switch ((enum way)(intptr_t)way) {
	case EPOLL_WAIT:
		epoll_wait(epoll_create1(0), &event, 1, -1);
		break;
	case EPOLL_PWAIT:
		epoll_pwait(epoll_create1(0), &event, 1, -1, NULL);
		break;
	case SELECT:
		select(0, NULL, NULL, NULL, &long_time);
		break;
	case PSELECT:
		pselect(0, NULL, NULL, NULL, NULL, NULL);
		break;
	case READ:
		read(ends[0], &event, 1);
		break;
	case RECVFROM:
		recvfrom(ends[0], &event, 1, 0, NULL, NULL);
		break;
	default:
		sleep(long_time.tv_sec);
	}
	abort();
}

int main(int argc, char **argv)
{
	static const struct victim_case cases[] = { CASE(leak), CASE(grow), CASE(damage),
						    CASE(clean) };
	pthread_t thread;
	char request;

	(void)argc;
	socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
	pthread_create(&thread, NULL, churn, NULL);
	for (intptr_t way = 0; way < WAYS; way++)
		pthread_create(&thread, NULL, idle, (void *)way);
	for (;;) {
		dprintf(STDOUT_FILENO, "%d\n", getpid());
		require(poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, -1) == 1);
		if (read(STDIN_FILENO, &request, 1) != 1)
			return 0;
		RUN_CASE(cases, argv[1]);
	}
}
