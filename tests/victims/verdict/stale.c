/* A thread waits with a buffer whose unset bytes hold a stale pointer. Usage: stale read|epoll
 * leak|keep */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { EVENTS = 64, SETTLING_US = 100000 };

static char **words;
static atomic_bool waiting;

static void *serve(void *unused)
{
	union {
		struct epoll_event events[EVENTS];
		void *stale[EVENTS];
	} buffer;
	void *volatile kept = NULL;
	int line[2], poller = epoll_create1(0);

	pipe(line);
	buffer.stale[EVENTS / 2] = malloc(100);
	if (strcmp(words[2], "keep") == 0)
		kept = buffer.stale[EVENTS / 2];
	waiting = 1;
	if (strcmp(words[1], "read") == 0)
		read(line[0], &buffer, sizeof(buffer));
	else
		epoll_wait(poller, buffer.events, EVENTS, -1);
	free(kept);
	return unused; /* NOLINT(clang-analyzer-unix.Malloc): the planted bug */
}

int main(int argc, char **argv)
{
	pthread_t thread;

	words = argv;
	if (argc < 3 || pthread_create(&thread, NULL, serve, NULL) != 0)
		return 2;
	while (!waiting)
		usleep(SETTLING_US / 100);
	usleep(SETTLING_US);
	return 0;
}
